#include "symbolize/code_rules.h"

#include "base/cursor.h"
#include "base/text.h"
#include "symbolize/cfi.h"
#include "symbolize/cfi_program.h"
#include "symbolize/plt.h"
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
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; // for .debug_frame; like `symbols`, read only when .eh_frame has a hole
    bool looked_for_dwarf;
    struct hp_symbols *symbols;
    struct hp_arena arena;
    bool is_go;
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

struct hp_code_rules *hp_code_rules_create(const struct hp_binary *binary)
{
    struct hp_code_rules *rules = HP_NEW(struct hp_code_rules);
    rules->files = hp_elf_files_create(binary);
    rules->eh_frame = open_eh_frame(rules->files->main);
    GElf_Shdr header;
    rules->is_go = hp_elf_section(rules->files->main, ".go.buildinfo", &header);
    rules->entries = hp_unwind_ranges_create(rules->files->main);
    if (!hp_binary_unchanged(binary)) {
        dwarf_cfi_end(HP_MOVE(rules->eh_frame));
        hp_unwind_ranges_destroy(HP_MOVE(rules->entries));
    }
    return rules;
}

void hp_code_rules_destroy(struct hp_code_rules *rules)
{
    if (!rules)
        return;
    hp_symbols_destroy(rules->symbols);
    hp_unwind_ranges_destroy(rules->entries);
    dwarf_cfi_end(rules->eh_frame);
    dwarf_end(rules->dwarf);
    hp_elf_files_destroy(rules->files);
    hp_arena_deinit(&rules->arena);
    free(rules);
}

static Dwarf_CFI *debug_frame(struct hp_code_rules *rules)
{
    if (!rules->looked_for_dwarf) {
        rules->looked_for_dwarf = true;
        Elf *elf = hp_elf_files_with_dwarf(rules->files, "frame");
        rules->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
        if (!hp_binary_unchanged(rules->files->binary))
            dwarf_end(HP_MOVE(rules->dwarf));
    }
    return dwarf_getcfi(rules->dwarf);
}

static struct hp_symbol symbol_at(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    if (!rules->symbols)
        rules->symbols = hp_symbols_create(rules->files);
    struct hp_symbol symbol;
    return hp_symbols_find(rules->symbols, elf_vaddr, &symbol) ? symbol : (struct hp_symbol){0};
}

uint64_t hp_code_rules_function(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    return symbol_at(rules, elf_vaddr).start;
}

// The unwind tables come first, since they are open already.
struct hp_range hp_code_rules_extent(struct hp_code_rules *rules, uint64_t elf_vaddr)
{
    struct hp_cfi_program program;
    if (rules->entries && hp_unwind_ranges_find(rules->entries, elf_vaddr, &program))
        return program.extent;
    uint64_t start = hp_code_rules_function(rules, elf_vaddr), last = elf_vaddr;
    for (uint64_t step = 1U << 31; start && step; step /= 2)
        last += hp_code_rules_function(rules, last + step) == start ? step : 0;
    return (struct hp_range){start, .end = start ? last + 1 : 0};
}

static struct hp_unwind_rule after_pushes(int pushes, enum hp_rule_check check)
{
    return (struct hp_unwind_rule){.kind = HP_RULE_OFFSETS,
                                   .check = check,
                                   .cfa_register = HP_RSP,
                                   .cfa_offset = 8 + 8 * pushes,
                                   .saved_at[HP_SLOT_RIP] = -8};
}

// A lazy stub is `jmp *slot; push index; jmp header`, and the header `push link; jmp *loader`.
static struct hp_unwind_rule stub_rule(const struct hp_plt_stub *stub, uint64_t elf_vaddr)
{
    uint64_t offset = elf_vaddr - stub->start;
    return after_pushes(stub->is_header ? 1 + (offset >= 6) : stub->binds_lazily && offset >= 9,
                        HP_CHECK_NONE);
}

static struct hp_unwind_rule rule_from_code(struct hp_code_rules *rules, uint64_t start,
                                            uint64_t elf_vaddr, bool is_caller)
{
    uint8_t here, prologue[PROLOGUE_BYTES];
    hp_binary_read_code(rules->files->binary, elf_vaddr, &here, 1);
    if (!is_caller && (here == OPCODE_RET || elf_vaddr == start))
        return after_pushes(0, HP_CHECK_ANY_CALL);
    // V8's builtins keep the frame pointer as generated code does, without the usual prologue.
    const char *name = symbol_at(rules, elf_vaddr).name;
    if (!start || rules->is_go || (name && hp_starts_with(name, "Builtins_")))
        return hp_frame_pointer_rule();

    hp_binary_read_code(rules->files->binary, start, prologue, sizeof(prologue));
    const uint8_t *mov = memmem(prologue, sizeof(prologue), "\x48\x89\xe5", 3); // mov %rsp,%rbp
    const uint8_t *push = mov ? memrchr(prologue, OPCODE_PUSH_RBP, mov - prologue) : NULL;
    bool has_frame = push && hp_code_rules_function(rules, start + (mov - prologue)) == start;
    if (has_frame && elf_vaddr > start + (mov - prologue))
        return hp_frame_pointer_rule();
    if (is_caller)
        return (struct hp_unwind_rule){0};
    // Without a frame of its own, rbp is some caller's, and following it would skip callers.
    return has_frame ? after_pushes(elf_vaddr > start + (push - prologue), HP_CHECK_ANY_CALL)
                     : after_pushes(0, HP_CHECK_DIRECT_CALL);
}

// Go's tables do not mark where a stack begins, nor the functions that move to another stack.
static bool go_rule(struct hp_code_rules *rules, uint64_t elf_vaddr, struct hp_unwind_rule *out)
{
    static const struct {
        const char *name;
        enum hp_rule_kind kind;
    } boundaries[] = {
        {"runtime.goexit", HP_RULE_ROOT},
        {"runtime.mstart", HP_RULE_ROOT},
        {"runtime.rt0_go", HP_RULE_ROOT},
        {"runtime.mcall", HP_RULE_ROOT},
        {"runtime.morestack", HP_RULE_UNKNOWN},
        {"runtime.systemstack", HP_RULE_UNKNOWN},
        {"runtime.asmcgocall", HP_RULE_UNKNOWN},
        {"runtime.gogo", HP_RULE_UNKNOWN},
        {"gogo", HP_RULE_UNKNOWN},
        {"runtime.nanotime1", HP_RULE_UNKNOWN},
        {"runtime.walltime", HP_RULE_UNKNOWN},
        {"time.now", HP_RULE_UNKNOWN},
    };
    const char *name = symbol_at(rules, elf_vaddr).name;
    for (size_t i = 0; name && i < HP_COUNT(boundaries); i++) {
        size_t length = strlen(boundaries[i].name);
        if (hp_starts_with(name, boundaries[i].name) &&
            (!name[length] || hp_equal(name + length, ".abi0"))) {
            *out = (struct hp_unwind_rule){.kind = boundaries[i].kind};
            return true;
        }
    }
    return false;
}

static bool eh_frame_rule(struct hp_code_rules *rules, uint64_t elf_vaddr,
                          struct hp_unwind_rule *out)
{
    struct hp_cfi_program program;
    return (rules->entries && hp_unwind_ranges_find(rules->entries, elf_vaddr, &program) &&
            hp_cfi_program_run(&program, elf_vaddr, out)) ||
           hp_cfi_rule(rules->eh_frame, elf_vaddr, &rules->arena, out);
}

struct hp_unwind_rule hp_code_rules_find(struct hp_code_rules *rules, uint64_t elf_vaddr,
                                         bool is_caller)
{
    struct hp_unwind_rule rule;
    if ((rules->is_go && go_rule(rules, elf_vaddr, &rule)) ||
        eh_frame_rule(rules, elf_vaddr, &rule))
        return rule;
    struct hp_plt_stub stub;
    if (hp_plt_find(rules->files, elf_vaddr, &stub))
        return stub_rule(&stub, elf_vaddr);
    if (hp_cfi_rule(debug_frame(rules), elf_vaddr, &rules->arena, &rule))
        return rule;

    const struct hp_binary *binary = rules->files->binary;
    uint64_t start = hp_code_rules_function(rules, elf_vaddr);
    bool is_loader = strstr(binary->path, "/ld-") && elf_vaddr - binary->entry < ENTRY_CODE_BYTES;
    if (binary->entry && (start == binary->entry || is_loader))
        return (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    return rule_from_code(rules, start, elf_vaddr, is_caller);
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
