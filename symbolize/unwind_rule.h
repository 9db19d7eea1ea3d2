// How to get from a frame to its caller's. The CFA is the caller's stack pointer.
#ifndef HP_SYMBOLIZE_UNWIND_RULE_H
#define HP_SYMBOLIZE_UNWIND_RULE_H

#include <elfutils/libdw.h>

#include "profile/event.h"

enum hp_rule_kind {
    HP_RULE_UNKNOWN,
    HP_RULE_ROOT,    // the outermost frame
    HP_RULE_OFFSETS, // nearly all compiled code
    HP_RULE_GENERAL,
};

// A rule that does not come from unwind tables is believed only if its result passes a check.
enum hp_rule_check {
    HP_CHECK_NONE,
    HP_CHECK_ANY_CALL,    // the return address follows a call
    HP_CHECK_DIRECT_CALL, // it follows a call to this very function
};

// The registers that a callee preserves, then the return address.
enum hp_saved_slot {
    HP_SLOT_RBX,
    HP_SLOT_RBP,
    HP_SLOT_R12,
    HP_SLOT_R13,
    HP_SLOT_R14,
    HP_SLOT_R15,
    HP_SLOT_RIP,
    HP_SLOT_COUNT
};

static const uint8_t hp_register_of_slot[HP_SLOT_COUNT] = {HP_RBX, HP_RBP, HP_R12, HP_R13,
                                                           HP_R14, HP_R15, HP_RIP};

struct hp_expression {
    const Dwarf_Op *ops;
    size_t count;
};

struct hp_general_rule {
    struct hp_expression cfa;
    struct hp_expression saved[HP_REGISTER_COUNT]; // an empty one leaves the register as it is
};

struct hp_unwind_rule {
    uint8_t kind, check;
    bool is_signal_frame; // the caller was interrupted, and did not call
    uint8_t cfa_register;
    int32_t cfa_offset;
    int16_t saved_at[HP_SLOT_COUNT]; // offset from the CFA; 0 if the register is unchanged
    const struct hp_general_rule *general;
};

// For code that keeps a frame pointer: `push %rbp; mov %rsp,%rbp`.
static inline struct hp_unwind_rule hp_frame_pointer_rule_for(int word)
{
    return (struct hp_unwind_rule){
        .kind = HP_RULE_OFFSETS,
        .check = HP_CHECK_ANY_CALL,
        .cfa_register = HP_RBP,
        .cfa_offset = 2 * word,
        .saved_at = {[HP_SLOT_RBP] = -2 * word, [HP_SLOT_RIP] = -word},
    };
}

static inline struct hp_unwind_rule hp_frame_pointer_rule(void)
{
    return hp_frame_pointer_rule_for(8);
}

#endif
