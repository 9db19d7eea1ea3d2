#include "symbolize/disassembly.h"

#include <errno.h>

#include "base/clock.h"
#include "symbolize/binary_names.h"
#include "symbolize/stalls/flow.h"
#include "symbolize/symbols.h"
#include "symbolize/zydis.h"

enum {
    LONGEST_SYMBOL_BYTES = 4 << 20,
    LONGEST_TEXT = 256
};

#define FUNCTIONS(X)                                                                               \
    X(ZydisDecoderInit)                                                                            \
    X(ZydisDecoderDecodeFull)                                                                      \
    X(ZydisFormatterInit)                                                                          \
    X(ZydisFormatterSetProperty)                                                                   \
    X(ZydisFormatterFormatInstruction)                                                             \
    X(ZydisCalcAbsoluteAddress)
HP_LAZY_ZYDIS(FUNCTIONS)

struct hp_disassembly {
    struct hp_binary *binary;
    struct hp_elf_files *files;
    struct hp_symbols *symbols;
    struct hp_name_source *source;
    struct hp_names names;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
};

static bool is_the_profiled_file(const struct hp_binary *binary, const struct hp_module *module)
{
    HP_AUTO_FREE char *id = hp_text_hex(binary->build_id.bytes, binary->build_id.size);
    if (*id || *module->build_id)
        return hp_equal(id, module->build_id);
    return binary->status.st_size == module->size &&
           hp_timespec_ns(binary->status.st_mtim) == module->mtime_ns;
}

static struct hp_error *open_binary(const struct hp_module *module, struct hp_binary **out)
{
    if (module->kind == HP_MODULE_KERNEL || module->kind == HP_MODULE_JIT ||
        module->kind == HP_MODULE_UNKNOWN || module->kind == HP_MODULE_WAIT)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "the code of %s is in no file", module->name);
    if (!module->size)
        return hp_error_create(HP_ERROR_NOT_FOUND, "'%s' could not be read when the run was made",
                               module->path);
    if (hp_equal(module->path, "[vdso]")) {
        *out = hp_binary_create_vdso();
    } else {
        int fd = hp_open_regular(-1, module->path);
        if (fd < 0)
            return hp_error_hint(
                hp_error_from_errno(errno, "the binary '%s' is gone or unreadable", module->path),
                "put that build back, or record again");
        *out = hp_binary_create(fd, module->path);
    }
    if (*out && is_the_profiled_file(*out, module))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND,
                                         "the binary '%s' has changed since the run", module->path),
                         "put that build back, or record again");
}

static void set_up_zydis(struct hp_disassembly *self)
{
    bool is_32_bit = gelf_getclass(self->files->main) == ELFCLASS32;
    zydis.ZydisDecoderInit(
        &self->decoder, is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
        is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
    zydis.ZydisFormatterInit(&self->formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    static const ZydisFormatterProperty turned_off[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (size_t i = 0; i < HP_COUNT(turned_off); i++)
        zydis.ZydisFormatterSetProperty(&self->formatter, turned_off[i], 0);
}

struct hp_error *hp_disassembly_create(const struct hp_module *module, struct hp_disassembly **out)
{
    HP_AUTO(hp_disassembly) struct hp_disassembly *self = HP_NEW(struct hp_disassembly);
    HP_TRY(open_binary(module, &self->binary));
    HP_TRY(zydis_load());
    HP_TRY(hp_ops_load());
    self->files = hp_elf_files_create(self->binary);
    self->symbols = hp_symbols_create(self->files);
    self->source = hp_binary_names_create(self->binary);
    set_up_zydis(self);
    *out = HP_MOVE(self);
    return NULL;
}

void hp_disassembly_destroy(struct hp_disassembly *disassembly)
{
    if (!disassembly)
        return;
    if (disassembly->source)
        disassembly->source->destroy(disassembly->source);
    hp_names_deinit(&disassembly->names);
    hp_symbols_destroy(disassembly->symbols);
    hp_elf_files_destroy(disassembly->files);
    hp_binary_destroy(disassembly->binary);
    free(disassembly);
}

// Leaves the frames at an address in `self->names.frames`.
static void look_up(struct hp_disassembly *self, uint64_t elf_vaddr)
{
    self->names.frames.count = 0;
    self->source->name(self->source, elf_vaddr, &self->names);
}

static bool is_in_symbol(struct hp_disassembly *self, uint64_t elf_vaddr, uint64_t start)
{
    struct hp_symbol symbol;
    return hp_binary_has_code_at(self->binary, elf_vaddr) &&
           hp_symbols_find(self->symbols, elf_vaddr, &symbol) && symbol.start == start;
}

static const char *function_at(struct hp_disassembly *self, uint64_t elf_vaddr)
{
    look_up(self, elf_vaddr);
    const struct hp_names *names = &self->names;
    if (!names->frames.count)
        return NULL;
    return names->functions.items[names->frames.items[names->frames.count - 1].function].name;
}

static struct hp_instruction decode(struct hp_disassembly *self, uint64_t address, uint64_t start)
{
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
    hp_binary_read_code(self->binary, address, code, sizeof(code));
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char text[LONGEST_TEXT];
    if (ZYAN_FAILED(
            zydis.ZydisDecoderDecodeFull(&self->decoder, code, sizeof(code), &decoded, operands)) ||
        ZYAN_FAILED(zydis.ZydisFormatterFormatInstruction(&self->formatter, &decoded, operands,
                                                          decoded.operand_count_visible, text,
                                                          sizeof(text), address, NULL)))
        return (struct hp_instruction){.address = address, .length = 1, .text = "(bad)"};

    struct hp_instruction instruction = {.address = address,
                                         .length = decoded.length,
                                         .text = hp_intern(&self->names.strings, text)};
    ZyanU64 target;
    if (decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE && decoded.operand_count_visible &&
        operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        ZYAN_SUCCESS(zydis.ZydisCalcAbsoluteAddress(&decoded, operands, address, &target)) &&
        (target == start || !is_in_symbol(self, target, start)))
        instruction.target = function_at(self, target);
    return instruction;
}

static void place(struct hp_disassembly *self, const char *function,
                  struct hp_instruction *instruction)
{
    look_up(self, instruction->address);
    HP_EACH (frame, self->names.frames) {
        const struct hp_function *named = &self->names.functions.items[frame->function];
        if (hp_equal(named->name, function) || hp_function_has_folded(named, function)) {
            instruction->file = frame->file ? frame->file : "";
            instruction->line = frame->line;
            return;
        }
    }
}

static void mark_flow(struct hp_disassembly *self, struct hp_instruction *instructions,
                      size_t count)
{
    if (gelf_getclass(self->files->main) != ELFCLASS64)
        return;
    uint64_t start = instructions[0].address;
    size_t size = instructions[count - 1].address + instructions[count - 1].length - start;
    HP_AUTO_FREE uint8_t *code = hp_alloc(size, 1);
    hp_binary_read_code(self->binary, start, code, size);
    HP_AUTO(hp_flow) struct hp_flow *flow = hp_flow_create(code, size, start, NULL);
    for (uint32_t i = 0; flow && flow->steps.count == count && i < count; i++) {
        instructions[i].is_jump_target = flow->steps.items[i].first_jump != HP_NO_STEP;
        uint32_t last = hp_flow_loop_end(flow, i);
        if (last == HP_NO_STEP)
            continue;
        instructions[i].loops_started++;
        instructions[last].loops_ended++;
        for (uint32_t inside = i; inside <= last; inside++)
            instructions[inside].loop_depth++;
    }
}

void hp_disassembly_read(struct hp_disassembly *disassembly, uint64_t elf_vaddr, bool is_start,
                         const char *function, hp_instructions *out)
{
    struct hp_symbol symbol;
    if (!hp_symbols_find(disassembly->symbols, elf_vaddr, &symbol) ||
        elf_vaddr - symbol.start >= LONGEST_SYMBOL_BYTES) {
        if (is_start && hp_binary_has_code_at(disassembly->binary, elf_vaddr))
            HP_PUSH(*out, decode(disassembly, elf_vaddr, elf_vaddr));
        return;
    }
    size_t first = out->count;
    for (uint64_t address = symbol.start; address - symbol.start < LONGEST_SYMBOL_BYTES &&
                                          is_in_symbol(disassembly, address, symbol.start);) {
        struct hp_instruction instruction = decode(disassembly, address, symbol.start);
        place(disassembly, function, &instruction);
        HP_PUSH(*out, instruction);
        address += instruction.length;
    }
    if (out->count > first)
        mark_flow(disassembly, out->items + first, out->count - first);
}
