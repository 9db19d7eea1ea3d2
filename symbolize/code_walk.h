// Unwind rules for code without tables, found by following its instructions and keeping count of
// what they do to the stack. Without Zydis, which is loaded on first use, nothing is found.
#ifndef HP_SYMBOLIZE_CODE_WALK_H
#define HP_SYMBOLIZE_CODE_WALK_H

#include "symbolize/binary.h"
#include "symbolize/unwind_rule.h"

// Follows the function from its first instruction to the one that holds `elf_vaddr`. Returns false
// if no direct jumps within `function` lead there; the rule may be unknown even if they do.
bool hp_walk_from_start(const struct hp_binary *binary, struct hp_range function,
                        uint64_t elf_vaddr, struct hp_unwind_rule *out);

// The same walk, for the distance from the stack pointer to the CFA. Returns 0 if it does not get
// there, and -1 if the distance varies.
int64_t hp_walk_frame_bytes(const struct hp_binary *binary, struct hp_range function,
                            uint64_t elf_vaddr);

enum hp_walk_end {
    HP_WALK_RETURNS,
    HP_WALK_NEVER_RETURNS,
    HP_WALK_UNSURE
};

// Follows the code from `next_vaddr`, which `after_call` says is a return address, to a return.
// The function ends at `end_vaddr`, or 0 if that is unknown. Sets `*out` for HP_WALK_RETURNS.
enum hp_walk_end hp_walk_to_return(const struct hp_binary *binary, uint64_t next_vaddr,
                                   bool after_call, uint64_t end_vaddr, struct hp_unwind_rule *out);

#endif
