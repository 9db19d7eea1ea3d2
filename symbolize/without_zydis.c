// Takes the place of the files that decode instructions, in a build without Zydis.
#include "symbolize/disassembly.h"
#include "symbolize/stack_ops.h"
#include "symbolize/stalls/op.h"

#ifndef HP_HAS_ZYDIS
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct hp_error *hp_ops_load(void)
{
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED, "this build of hotprof has no disassembler"),
        "build it with Zydis 4 (libzydis-dev), or use the portable archive");
}

bool hp_outline_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr, struct hp_outline *out)
{
    return false;
}

bool hp_op_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr, struct hp_op *out)
{
    return false;
}

struct hp_stack_op hp_stack_op_at(struct hp_stack_op_reader *reader, uint64_t elf_vaddr)
{
    return (struct hp_stack_op){.kind = HP_STACK_OP_UNKNOWN, .length = 1};
}

struct hp_error *hp_disassembly_create(const struct hp_module *module, struct hp_disassembly **out)
{
    return hp_ops_load();
}

void hp_disassembly_destroy(struct hp_disassembly *disassembly)
{
}

void hp_disassembly_read(struct hp_disassembly *disassembly, uint64_t elf_vaddr, bool is_start,
                         const char *function, hp_instructions *out)
{
}
#endif
