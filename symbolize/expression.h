// The state of a frame being unwound, and DWARF expressions over it.
#ifndef HP_SYMBOLIZE_EXPRESSION_H
#define HP_SYMBOLIZE_EXPRESSION_H

#include <string.h>

#include "symbolize/unwind_rule.h"

struct hp_frame_state {
    struct hp_registers registers;
    const uint8_t *stack;
    uint64_t stack_address, stack_size;
    bool read_past_copy;
    bool is_32_bit;
};

enum {
    HP_DEEPEST_READ_BYTES = 8 << 20, // further off, an address is garbage and not depth
    HP_RED_ZONE_BYTES = 128,
};

static inline bool hp_frame_read(struct hp_frame_state *state, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - state->stack_address;
    size_t word = state->is_32_bit ? sizeof(uint32_t) : sizeof(*value);
    if (offset >= state->stack_size || state->stack_size - offset < word) {
        state->read_past_copy |= offset < HP_DEEPEST_READ_BYTES;
        return false;
    }
    *value = 0;
    if (state->is_32_bit) // a constant size makes each copy one load
        memcpy(value, state->stack + offset, sizeof(uint32_t));
    else
        memcpy(value, state->stack + offset, sizeof(*value));
    return true;
}

// Tables go on naming a register's slot after an epilogue has popped it. The slot is then just
// below the copy, and the register already holds the value.
static inline bool hp_frame_was_popped(const struct hp_frame_state *state, uint64_t address)
{
    return state->stack_address - address - 1 < HP_RED_ZONE_BYTES;
}

// Evaluates the operations that unwind tables use; fails on others, and on unknown inputs.
// `*is_value` says that the result is the register's value, and not where it is saved.
bool hp_expression_evaluate(struct hp_expression expression, struct hp_frame_state *state,
                            uint64_t cfa, uint64_t *result, bool *is_value);

#endif
