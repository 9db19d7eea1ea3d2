// Runs the call frame instructions that compilers emit for ordinary functions. libdw handles all
// instructions, but allocates and indexes so much per lookup that it would dominate unwinding.
#ifndef HP_SYMBOLIZE_CFI_PROGRAM_H
#define HP_SYMBOLIZE_CFI_PROGRAM_H

#include "symbolize/unwind_ranges.h"
#include "symbolize/unwind_rule.h"

// Returns false unless the rule at `elf_vaddr` is HP_RULE_OFFSETS or HP_RULE_ROOT, and all
// instructions on the way there are usual ones. libdw must then be asked. The rule is the same for
// all of `*valid`.
bool hp_cfi_program_run(const struct hp_cfi_program *program, uint64_t elf_vaddr,
                        struct hp_unwind_rule *out, struct hp_range *valid);

#endif
