// Instructions, reduced to what they do to the stack pointer, the frame pointer and the flow.
#ifndef HP_SYMBOLIZE_STACK_OPS_H
#define HP_SYMBOLIZE_STACK_OPS_H

#include "symbolize/binary.h"

enum hp_stack_op_kind {
    HP_STACK_OP_NONE,
    HP_STACK_OP_PUSH,
    HP_STACK_OP_POP,
    HP_STACK_OP_ADD,        // sp += amount
    HP_STACK_OP_SET_FRAME,  // bp = sp + amount
    HP_STACK_OP_FROM_FRAME, // sp = bp + amount
    HP_STACK_OP_LEAVE,
    HP_STACK_OP_LOSE_STACK, // any other write to sp
    HP_STACK_OP_LOSE_FRAME, // or to bp
    HP_STACK_OP_CALL,
    HP_STACK_OP_BRANCH,
    HP_STACK_OP_JUMP,
    HP_STACK_OP_RETURN, // also a jump through the GOT, which is a tail call
    HP_STACK_OP_TRAP,
    HP_STACK_OP_UNKNOWN, // a computed jump, or bytes that could not be decoded
};

struct hp_stack_op {
    enum hp_stack_op_kind kind;
    uint8_t length;
    uint8_t slot; // of a push or pop: an hp_saved_slot, or HP_SLOT_COUNT
    int32_t amount;
    uint64_t target; // of a branch or jump
};

// Set `binary` and leave the rest zero.
struct hp_stack_op_reader {
    const struct hp_binary *binary;
    uint64_t start;
    uint8_t code[512];
};

struct hp_stack_op hp_stack_op_at(struct hp_stack_op_reader *reader, uint64_t elf_vaddr);

#endif
