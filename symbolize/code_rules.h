// The unwind rule for any address of one binary, from its tables or else from its code.
// One thread per object.
#ifndef HP_SYMBOLIZE_CODE_RULES_H
#define HP_SYMBOLIZE_CODE_RULES_H

#include "symbolize/binary.h"
#include "symbolize/unwind_rule.h"

struct hp_code_rules;

HP_NEVER_NULL struct hp_code_rules *hp_code_rules_create(const struct hp_binary *binary);
void hp_code_rules_destroy(struct hp_code_rules *rules);

// For a caller, `elf_vaddr` is its return address minus one. The rule lives as long as `rules`.
struct hp_unwind_rule hp_code_rules_find(struct hp_code_rules *rules, uint64_t elf_vaddr,
                                         bool is_caller);

// Where the function around an address starts, or 0 if that is unknown.
uint64_t hp_code_rules_function(struct hp_code_rules *rules, uint64_t elf_vaddr);

// That function's extent; empty if it is unknown.
struct hp_range hp_code_rules_extent(struct hp_code_rules *rules, uint64_t elf_vaddr);

// Whether a call instruction ends at `return_vaddr`. `*target` is 0 unless the call is direct.
bool hp_call_ends_at(const struct hp_binary *binary, uint64_t return_vaddr, uint64_t *target);

#endif
