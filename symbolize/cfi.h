// Compacts libdw's call frame information into unwind rules.
#ifndef HP_SYMBOLIZE_CFI_H
#define HP_SYMBOLIZE_CFI_H

#include "base/arena.h"
#include "symbolize/unwind_rule.h"

// Returns false if `cfi`, which may be NULL, does not cover the address. A general rule is
// allocated from `arena`, and does not depend on `cfi` afterwards.
bool hp_cfi_rule(Dwarf_CFI *cfi, uint64_t elf_vaddr, struct hp_arena *arena,
                 struct hp_unwind_rule *out);

#endif
