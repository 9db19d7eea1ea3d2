// Go's names and unwind rules, from its own table.
#ifndef HP_SYMBOLIZE_RUNTIMES_GO_GO_H
#define HP_SYMBOLIZE_RUNTIMES_GO_GO_H

#include "symbolize/names.h"
#include "symbolize/runtimes/go/table.h"
#include "symbolize/unwind_rule.h"

// Appends the frames at an address, and returns whether there are any. `known` keeps the functions
// that were added to `names`.
bool hp_go_add_frames(struct hp_go_table *table, uint64_t elf_vaddr, struct hp_map *known,
                      struct hp_names *names);

// False outside Go's code. For a caller, `elf_vaddr` is its return address minus one.
bool hp_go_rule(const struct hp_go_table *table, const struct hp_binary *binary, uint64_t elf_vaddr,
                bool is_caller, struct hp_unwind_rule *out);

#endif
