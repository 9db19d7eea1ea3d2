#include "symbolize/code_rules.h"

#include "base/cursor.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/cfi.h"
#include "symbolize/cfi_program.h"
#include "symbolize/code_walk.h"
#include "symbolize/dwarf/sections.h"
#include "symbolize/index/extents.h"
#include "symbolize/index/rule_rows.h"
#include "symbolize/plt.h"
#include "symbolize/runtimes/go/go.h"
#include "symbolize/symbols.h"

enum {
    PROLOGUE_BYTES = 48,
    ENTRY_CODE_BYTES = 80, // the dynamic loader's entry point has neither tables nor a size
    LONGEST_CALL = 7,
    OPCODE_PUSH_RBP = 0x55,
    OPCODE_RET = 0xc3,
    OPCODE_CALL = 0xe8,
    OPCODE_GROUP_5 = 0xff,
};

struct hp_code_rules {
    struct hp_elf_files *files;
    struct hp_unwind_ranges *entries;
    struct hp_memo *rows, *extents;
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; // for .debug_frame; like `symbols`, read only when .eh_frame has a hole
    bool looked_for_dwarf;
    struct hp_symbols *symbols;
    struct hp_dwarf_sections sections;
    struct hp_arena *arena;
    struct hp_go_table *go; // NULL for other languages
};

// libdw 0.188 notices the search table only if its section comes first, which gold and some lld
// layouts undo. It then reads all entries up to the wanted one. So the two change places.
static Dwarf_CFI *open_eh_frame(Elf *elf)
{
    GElf_Shdr frames_header, table_header;
    Elf_Scn *frames = hp_elf_section(elf, ".eh_frame", &frames_header);
    Elf_Scn *table = hp_elf_section(elf, ".eh_frame_hdr", &table_header);
    Elf_Data *frames_data = elf_rawdata(frames, NULL), *table_data = elf_rawdata(table, NULL);
    if (frames_data && table_data && elf_ndxscn(frames) < elf_ndxscn(table) &&
        gelf_update_shdr(frames, &table_header) && gelf_update_shdr(table, &frames_header)) {
        Elf_Data first = *frames_data;
        *frames_data = *table_data;
        *table_data = first;
    }
    return elf ? dwarf_getcfi_elf(elf) : NULL;
}

struct hp_code_rules *hp_code_rules_create(const struct hp_binary *binary, struct hp_arena *arena)
{
    struct hp_code_rules *rules = HP_NEW(struct hp_code_rules);
    rules->arena = arena;
    rules->files = hp_elf_files_create(binary);
    rules->eh_frame = open_eh_frame(rules->files->main);
    rules->go = hp_go_table_create(rules->files->main);
    rules->entries = hp_unwind_ranges_create(rules->files->main);
    rules->rows = hp_memo_create(binary, "rules");
    if (!hp_binary_unchanged(binary)) {
        dwarf_cfi_end(HP_MOVE(rules->eh_frame));
        hp_unwind_ranges_destroy(HP_MOVE(rules->entries));
        hp_go_table_destroy(HP_MOVE(rules->go));
    }
    return rules;
}

void hp_code_rules_destroy(struct hp_code_rules *rules)
{
    if (!rules)
        return;
    hp_memo_destroy(rules->rows);
    hp_memo_destroy(rules->extents);
    hp_go_table_destroy(rules->go);
    hp_symbols_destroy(rules->symbols);
    hp_unwind_ranges_destroy(rules->entries);
    dwarf_cfi_end(rules->eh_frame);
    dwarf_end(rules->dwarf);
    hp_elf_files_destroy(rules->files);
    hp_dwarf_sections_deinit(&rules->sections);
    free(rules);
}

static Dwarf_CFI *debug_frame(struct hp_code_rules *rules)
{
    if (!rules->looked_for_dwarf) {
        rules->looked_for_dwarf = true;
        Elf *elf = hp_elf_files_with_dwarf(rules->files, "frame");
        rules->sections = hp_dwarf_sections_prepare(elf, hp_elf_files_fd(rules->files, elf),
                                                    HP_DWARF_FOR_UNWINDING);
        rules->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
        if (!hp_binary_unchanged(rules->files->binary))
            dwarf_end(HP_MOVE(rules->dwarf));
    }
    return dwarf_getcfi(rules->dwarf);
}

static struct hp_symbol symbol_at(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    struct hp_go_function function;
    if (hp_go_function_at(rules->go, elf_vaddr, &function))
        return (struct hp_symbol){function.start, function.name, .end = function.end};
    if (!rules->symbols)
        rules->symbols = hp_symbols_create(rules->files);
    struct hp_symbol symbol;
    return hp_symbols_find(rules->symbols, elf_vaddr, &symbol) ? symbol : (struct hp_symbol){0};
}

struct hp_range hp_code_rules_function(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    struct hp_symbol symbol = symbol_at(rules, elf_vaddr);
    return (struct hp_range){symbol.start, symbol.end, 0};
}

// The unwind tables come first, since they are open already.
struct hp_range hp_code_rules_extent(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    struct hp_range extent;
    if (rules->entries &&
        hp_extent_at(&rules->extents, rules->files->binary, rules->entries, elf_vaddr, &extent))
        return extent;
    uint64_t start = symbol_at(rules, elf_vaddr).start, last = elf_vaddr;
    for (uint64_t step = 1U << 31; start && step; step /= 2)
        last += symbol_at(rules, last + step).start == start ? step : 0;
    return (struct hp_range){start, .end = start ? last + 1 : 0};
}

static struct hp_unwind_rule after_pushes(const struct hp_code_rules *rules, int pushes,
                                          enum hp_rule_check check)
{
    int word = hp_binary_word(rules->files->binary);
    return (struct hp_unwind_rule){.kind = HP_RULE_OFFSETS,
                                   .check = check,
                                   .cfa_register = HP_RSP,
                                   .cfa_offset = word + word * pushes,
                                   .saved_at[HP_SLOT_RIP] = -word};
}

// A lazy stub is `jmp *slot; push index; jmp header`, and the header `push link; jmp *loader`.
static struct hp_unwind_rule stub_rule(const struct hp_code_rules *rules,
                                       const struct hp_plt_stub *stub, uint64_t elf_vaddr)
{
    uint64_t offset = elf_vaddr - stub->start;
    return after_pushes(rules,
                        stub->is_header ? 1 + (offset >= 6) : stub->binds_lazily && offset >= 9,
                        HP_CHECK_NONE);
}

// V8's builtins keep the frame pointer as generated code does, without the usual prologue.
static bool keeps_frame_pointer(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    const char *name = symbol_at(rules, elf_vaddr).name;
    return name && hp_starts_with(name, "Builtins_");
}

bool hp_code_rules_lacks_frame(const struct hp_code_rules *rules, const struct hp_unwind_rule *rule)
{
    // Go's rules count from the stack pointer even in a function with a frame pointer.
    if (rules->go)
        return rule->kind != HP_RULE_ROOT && rule->cfa_register == HP_RSP && rule->cfa_offset == 8;
    return rule->kind == HP_RULE_OFFSETS && rule->cfa_register == HP_RSP;
}

// For code that could not be followed.
static struct hp_unwind_rule rule_from_prologue(struct hp_code_rules *rules, uint64_t start,
                                                uint64_t elf_vaddr, bool is_caller)
{
    const struct hp_binary *binary = rules->files->binary;
    struct hp_unwind_rule by_frame = hp_frame_pointer_rule_for(hp_binary_word(binary));
    uint8_t here, prologue[PROLOGUE_BYTES];
    hp_binary_read_code(binary, elf_vaddr, &here, 1);
    if (!is_caller && (here == OPCODE_RET || elf_vaddr == start))
        return after_pushes(rules, 0, HP_CHECK_ANY_CALL);
    if (!start || keeps_frame_pointer(rules, elf_vaddr))
        return by_frame;

    hp_binary_read_code(binary, start, prologue, sizeof(prologue));
    const char *set_frame = binary->is_32_bit ? "\x89\xe5" : "\x48\x89\xe5"; // mov %rsp,%rbp
    const uint8_t *mov = memmem(prologue, sizeof(prologue), set_frame, strlen(set_frame));
    const uint8_t *push = mov ? memrchr(prologue, OPCODE_PUSH_RBP, mov - prologue) : NULL;
    bool has_frame = push && symbol_at(rules, start + (mov - prologue)).start == start;
    if (has_frame && elf_vaddr > start + (mov - prologue))
        return by_frame;
    if (is_caller)
        return (struct hp_unwind_rule){0};
    // Without a frame of its own, rbp is some caller's, and following it would skip callers.
    return has_frame ? after_pushes(rules, elf_vaddr > start + (push - prologue), HP_CHECK_ANY_CALL)
                     : after_pushes(rules, 0, HP_CHECK_DIRECT_CALL);
}

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    while (count && !hp_starts_with(text, prefixes[count - 1]))
        count--;
    return count;
}

// Stripped, the C library's callers of main and of a thread's function are known by what they do:
// they call through a pointer, and never return.
bool hp_code_rules_begins_stack(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    static const char *const starters[] = {"__libc_start_call_main", "__libc_start_main",
                                           "libc_start_main_stage2", "start_thread"};
    static const char *const c_libraries[] = {"libc.so", "libc-", "libc.musl", "ld-musl",
                                              "libpthread"};
    const struct hp_binary *binary = rules->files->binary;
    struct hp_symbol symbol = symbol_at(rules, elf_vaddr);
    if (symbol.name)
        return starts_with_any(symbol.name, starters, HP_COUNT(starters));
    uint64_t target;
    struct hp_unwind_rule unused;
    return starts_with_any(hp_basename(binary->path), c_libraries, HP_COUNT(c_libraries)) &&
           hp_call_ends_at(binary, elf_vaddr + 1, &target) && !target &&
           hp_walk_to_return(binary, elf_vaddr + 1, true, symbol.end, &unused) ==
               HP_WALK_NEVER_RETURNS;
}

static struct hp_unwind_rule rule_from_code(struct hp_code_rules *rules, struct hp_range function,
                                            uint64_t elf_vaddr, bool is_caller)
{
    const struct hp_binary *binary = rules->files->binary;
    struct hp_unwind_rule rule;
    if (keeps_frame_pointer(rules, elf_vaddr))
        return rule_from_prologue(rules, function.start, elf_vaddr, is_caller);
    const char *name = symbol_at(rules, elf_vaddr).name;
    // A new thread comes out of clone on a stack of its own, and makes the only call there.
    if (is_caller && name && (hp_equal(name, "__clone") || hp_equal(name, "clone")))
        return (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    // The cold part of a function is entered with that function's frame on the stack.
    bool is_called = function.start && !(name && strstr(name, ".cold"));
    if ((is_called && hp_walk_from_start(binary, function, elf_vaddr, &rule) && rule.kind) ||
        hp_walk_to_return(binary, elf_vaddr + is_caller, is_caller, function.end, &rule) ==
            HP_WALK_RETURNS)
        return rule;
    // 32-bit main realigns the stack, in a way that hides where its caller's frame is.
    if ((name && hp_equal(name, "main")) ||
        (is_caller && hp_code_rules_begins_stack(rules, elf_vaddr)))
        return (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    return rule_from_prologue(rules, function.start, elf_vaddr, is_caller);
}

bool hp_code_rules_find_usual(const struct hp_code_rules *rules, uint64_t elf_vaddr,
                              struct hp_unwind_rule *out, struct hp_range *valid)
{
    struct hp_cfi_program program;
    if (rules->go || !rules->entries)
        return false;
    if (hp_rule_rows_find(rules->rows, elf_vaddr, out, valid))
        return true;
    if (!hp_unwind_ranges_find(rules->entries, elf_vaddr, &program) ||
        !hp_cfi_program_run(&program, elf_vaddr, out, valid))
        return false;
    valid->end = HP_MIN(valid->end, program.next_vaddr);
    hp_rule_rows_add(rules->rows, *valid, out);
    return true;
}

struct hp_unwind_rule hp_code_rules_find(struct hp_code_rules *rules, uint64_t elf_vaddr,
                                         bool is_caller)
{
    struct hp_unwind_rule rule;
    if (hp_go_rule(rules->go, rules->files->binary, elf_vaddr, is_caller, &rule) ||
        hp_code_rules_find_usual(rules, elf_vaddr, &rule, &(struct hp_range){0}) ||
        hp_cfi_rule(rules->eh_frame, elf_vaddr, rules->arena, &rule))
        return rule;
    struct hp_plt_stub stub;
    if (hp_plt_find(rules->files, elf_vaddr, &stub))
        return stub_rule(rules, &stub, elf_vaddr);
    if (hp_cfi_rule(debug_frame(rules), elf_vaddr, rules->arena, &rule))
        return rule;

    const struct hp_binary *binary = rules->files->binary;
    struct hp_range function = hp_code_rules_function(rules, elf_vaddr);
    bool is_loader = strstr(binary->path, "/ld-") && elf_vaddr - binary->entry < ENTRY_CODE_BYTES;
    if (binary->entry && (function.start == binary->entry || is_loader))
        return (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    return rule_from_code(rules, function, elf_vaddr, is_caller);
}

uint32_t hp_prologue_local_bytes(const struct hp_binary *binary, uint64_t start, uint64_t elf_vaddr)
{
    uint8_t code[2 * PROLOGUE_BYTES + 8];
    hp_binary_read_code(binary, start, code, sizeof(code));
    const uint8_t *end = code + HP_MIN(elf_vaddr - start, 2 * PROLOGUE_BYTES);
    for (const uint8_t *at = memmem(code, end - code, "\x48\x89\xe5", 3); at && at < end; at++) {
        int32_t amount = at[3];
        if (!memcmp(at, "\x48\x81\xec", 3)) // sub $imm32,%rsp
            memcpy(&amount, at + 3, sizeof(amount));
        else if (memcmp(at, "\x48\x83\xc4\x80", 4) != 0 && // add $-128,%rsp
                 memcmp(at, "\x48\x83\xec", 3) != 0)       // sub $imm8,%rsp
            continue;
        return HP_MAX(amount, 0);
    }
    return 0;
}

// The length of `call *operand`, from its ModRM and SIB bytes; 0 for another instruction.
static size_t indirect_call_length(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, operation = code[1] >> 3 & 7, base = code[1] & 7;
    if (code[0] != OPCODE_GROUP_5 || operation != 2)
        return 0;
    bool has_sib = mode != 3 && base == 4;
    bool absolute = mode == 0 && (has_sib ? code[2] & 7 : base) == 5;
    return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || absolute ? 4 : 0);
}

bool hp_clone_ends_at(const struct hp_binary *binary, uint64_t elf_vaddr)
{
    // mov $NUMBER,%eax; syscall
    static const uint8_t clone[] = {0xb8, 56, 0, 0, 0, 0x0f, 0x05},
                         clone3[] = {0xb8, 435 & 0xff, 435 >> 8, 0, 0, 0x0f, 0x05};
    uint8_t code[sizeof(clone)];
    hp_binary_read_code(binary, elf_vaddr - sizeof(code), code, sizeof(code));
    return memcmp(code, clone, sizeof(code)) == 0 || memcmp(code, clone3, sizeof(code)) == 0;
}

bool hp_call_ends_at(const struct hp_binary *binary, uint64_t return_vaddr, uint64_t *target)
{
    uint8_t code[LONGEST_CALL + 1] = {0};
    hp_binary_read_code(binary, return_vaddr - LONGEST_CALL, code, LONGEST_CALL);
    struct hp_cursor direct = hp_cursor_over(code + LONGEST_CALL - 5, 5);
    *target = hp_take_u8(&direct) == OPCODE_CALL ? return_vaddr + (int32_t)hp_take_u32(&direct) : 0;
    if (*target && hp_binary_has_code_at(binary, *target))
        return true;
    *target = 0;
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(code + LONGEST_CALL - length) == length)
            return true;
    return false;
}
