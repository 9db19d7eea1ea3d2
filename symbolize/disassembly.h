// The instructions of a profiled module, read from its file. Zydis is loaded on first use.
#ifndef HP_SYMBOLIZE_DISASSEMBLY_H
#define HP_SYMBOLIZE_DISASSEMBLY_H

#include "base/error.h"
#include "profile/profile.h"

// Strings live as long as the disassembly.
struct hp_instruction {
    uint64_t address;
    uint8_t length;
    const char *text;
    const char *target; // the function that it calls or jumps into, or NULL
    // Its position in the function that was asked for; `file` is NULL if it is not part of that.
    const char *file;
    uint32_t line;
    bool is_jump_target; // from within its symbol
    // Loops are stretches of instructions that end with a jump to their start.
    unsigned loop_depth, loops_started, loops_ended;
};

typedef HP_VEC(struct hp_instruction) hp_instructions;

struct hp_disassembly;

// Fails, saying why, unless the module's file is the very one that was profiled.
HP_MUST_USE struct hp_error *hp_disassembly_create(const struct hp_module *module,
                                                   struct hp_disassembly **out);
void hp_disassembly_destroy(struct hp_disassembly *disassembly);
HP_DEFINE_CLEANUP(hp_disassembly, hp_disassembly_destroy)

// Appends, in order, the instructions of the whole symbol that holds `elf_vaddr`, in which
// `function` may be inlined. Where no symbol does, it appends the one instruction that starts
// there, if `is_start` says that one does.
void hp_disassembly_read(struct hp_disassembly *disassembly, uint64_t elf_vaddr, bool is_start,
                         const char *function, hp_instructions *out);

#endif
