// What an x86-64 instruction does, as far as finding stalls needs to know.
#ifndef HP_SYMBOLIZE_STALLS_OP_H
#define HP_SYMBOLIZE_STALLS_OP_H

#include "base/error.h"
#include "profile/event.h"

// Must have succeeded before anything is decoded.
HP_MUST_USE struct hp_error *hp_ops_load(void);

enum hp_control {
    HP_GOES_ON,
    HP_PADS, // a no-op
    HP_BRANCHES_IF,
    HP_JUMPS,
    HP_JUMPS_INDIRECTLY,
    HP_CALLS,
    HP_STOPS, // returns or traps
};

// The part that is quick to decode.
struct hp_outline {
    uint8_t length;
    enum hp_control control;
    bool pauses, divides_integers;
    bool is_string;  // and so may repeat
    uint64_t target; // of a direct jump or branch
    uint64_t table;  // a fixed address that it mentions, which may be that of a jump table; or 0
};

bool hp_outline_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr,
                       struct hp_outline *out);

enum {
    HP_NO_REGISTER = HP_REGISTER_COUNT,
    HP_FLAGS_BIT = 1 << (HP_REGISTER_COUNT + 1), // in sets of registers
};

// base + index * scale + displacement. With HP_RIP as the base, the displacement is an ELF address.
struct hp_memory_operand {
    uint8_t base, index, scale;
    int64_t displacement;
};

static inline uint32_t hp_operand_registers(struct hp_memory_operand memory)
{
    return (1U << memory.base | 1U << memory.index) & ((1U << HP_RIP) - 1);
}

enum hp_op_class {
    HP_OP_PLAIN,
    HP_OP_DIVIDES,
    HP_OP_PAUSES,
    HP_OP_REPEATS, // a string instruction, which an interrupt can stop half-way
    HP_OP_SLOW,    // in some other way
};

enum hp_arithmetic {
    HP_DO_UNKNOWN,
    HP_DO_COPY, // these three take only `right`
    HP_DO_EXTEND_SIGN,
    HP_DO_ADDRESS,
    HP_DO_ADD,
    HP_DO_SUBTRACT,
    HP_DO_MULTIPLY,
    HP_DO_SHIFT_LEFT,
    HP_DO_SHIFT_RIGHT,
    HP_DO_SHIFT_SIGNED,
    HP_DO_ROTATE_LEFT,
    HP_DO_ROTATE_RIGHT,
    HP_DO_AND,
    HP_DO_OR,
    HP_DO_XOR,
};

struct hp_argument {
    enum {
        HP_IS_CONSTANT,
        HP_IS_REGISTER,
        HP_IS_MEMORY
    } kind;
    uint8_t number, bits;
    uint64_t constant;
};

struct hp_op {
    uint64_t address;
    unsigned mnemonic;
    enum hp_op_class class;
    bool fuses;             // with a conditional branch that follows it
    uint32_t reads, writes; // a bit per register; those of an address are read

    bool loads, stores, locked;
    bool has_address; // `memory` gives it; not so for a thread-local, or a vector of addresses
    uint8_t access_bytes;
    struct hp_memory_operand memory;

    enum hp_arithmetic arithmetic; // result = left, that operation, right
    struct hp_argument result, left, right;
};

bool hp_op_decode(const uint8_t *code, size_t size, uint64_t elf_vaddr, struct hp_op *out);

static inline bool hp_op_touches_memory(const struct hp_op *op)
{
    return op->loads || op->stores;
}

// Whether its operand looks like a local variable.
static inline bool hp_op_is_on_stack(const struct hp_op *op)
{
    return op->has_address && op->memory.index == HP_NO_REGISTER &&
           (op->memory.base == HP_RSP ||
            (op->memory.base == HP_RBP && op->memory.displacement < 0));
}

// Whether the two operands use the same registers, and lie less than `bytes` apart.
static inline bool hp_ops_are_within(const struct hp_op *a, const struct hp_op *b, uint64_t bytes)
{
    uint64_t distance = (uint64_t)a->memory.displacement - b->memory.displacement;
    return hp_op_touches_memory(a) && hp_op_touches_memory(b) && a->has_address && b->has_address &&
           a->memory.base == b->memory.base && a->memory.index == b->memory.index &&
           a->memory.scale == b->memory.scale && HP_MIN(distance, -distance) < bytes;
}

#endif
