// Runs the call frame instructions that compilers emit for ordinary functions. libdw handles all
// instructions, but allocates and indexes so much per lookup that it would dominate unwinding.
#ifndef HP_SYMBOLIZE_CFI_PROGRAM_H
#define HP_SYMBOLIZE_CFI_PROGRAM_H

#include "symbolize/unwind_ranges.h"
#include "symbolize/unwind_rule.h"

// Returns false if the rule at `elf_vaddr` is not of the kind HP_RULE_OFFSETS, or an instruction on
// the way there is an unusual one. libdw must then be asked.
bool hp_cfi_program_run(const struct hp_cfi_program *program, uint64_t elf_vaddr,
                        struct hp_unwind_rule *out);

#endif
