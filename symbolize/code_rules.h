// The unwind rule for any address of one binary, from its tables or else from its code.
// One thread per object.
#ifndef HP_SYMBOLIZE_CODE_RULES_H
#define HP_SYMBOLIZE_CODE_RULES_H

#include "base/arena.h"
#include "symbolize/binary.h"
#include "symbolize/unwind_rule.h"

struct hp_code_rules;

// The rules that it finds live as long as `arena`.
HP_NEVER_NULL struct hp_code_rules *hp_code_rules_create(const struct hp_binary *binary,
                                                         struct hp_arena *arena);
void hp_code_rules_destroy(struct hp_code_rules *rules);

// For a caller, `elf_vaddr` is its return address minus one.
struct hp_unwind_rule hp_code_rules_find(struct hp_code_rules *rules, uint64_t elf_vaddr,
                                         bool is_caller);

// That same rule, if it is a usual one from .eh_frame, and a range where it holds. Any number of
// threads may call this, even while another uses the object.
bool hp_code_rules_find_usual(const struct hp_code_rules *rules, uint64_t elf_vaddr,
                              struct hp_unwind_rule *out, struct hp_range *valid);

// The function around an address; zero if that is unknown.
struct hp_range hp_code_rules_function(struct hp_code_rules *rules, uint64_t elf_vaddr);

// The code that its unwind entry or else its symbol covers; empty if that is unknown.
struct hp_range hp_code_rules_extent(struct hp_code_rules *rules, uint64_t elf_vaddr);

// Whether the frame pointer is still some caller's where `rule` applies.
bool hp_code_rules_lacks_frame(const struct hp_code_rules *rules,
                               const struct hp_unwind_rule *rule);

// Whether this is where the C library calls main or a thread's function.
bool hp_code_rules_begins_stack(struct hp_code_rules *rules, uint64_t elf_vaddr);

// What the function at `start` subtracts from the stack pointer on its way to `elf_vaddr`, after it
// has set its frame pointer; or 0.
uint32_t hp_prologue_local_bytes(const struct hp_binary *binary, uint64_t start,
                                 uint64_t elf_vaddr);

// Whether the system call that starts a thread ends at `elf_vaddr`.
bool hp_clone_ends_at(const struct hp_binary *binary, uint64_t elf_vaddr);

// Whether a call instruction ends at `return_vaddr`. `*target` is 0 unless the call is direct.
bool hp_call_ends_at(const struct hp_binary *binary, uint64_t return_vaddr, uint64_t *target);

#endif
