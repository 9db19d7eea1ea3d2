#include "symbolize/expression.h"

#include <dwarf.h>

enum {
    STACK_SLOTS = 16
};

struct machine {
    uint64_t slots[STACK_SLOTS];
    size_t depth;
    bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
    machine->failed |= machine->depth == STACK_SLOTS;
    if (!machine->failed)
        machine->slots[machine->depth++] = value;
}

static uint64_t pop(struct machine *machine)
{
    machine->failed |= !machine->depth;
    return machine->failed ? 0 : machine->slots[--machine->depth];
}

static void push_register(struct machine *machine, const struct hp_registers *registers,
                          uint64_t number, uint64_t offset)
{
    machine->failed |= number >= HP_REGISTER_COUNT || !(registers->known >> number & 1);
    if (!machine->failed)
        push(machine, registers->value[number] + offset);
}

static void apply_binary(struct machine *machine, uint8_t atom)
{
    uint64_t b = pop(machine), a = pop(machine);
    int order = ((int64_t)a > (int64_t)b) - ((int64_t)a < (int64_t)b);
    switch (atom) {
    case DW_OP_plus:
        return push(machine, a + b);
    case DW_OP_minus:
        return push(machine, a - b);
    case DW_OP_mul:
        return push(machine, a * b);
    case DW_OP_and:
        return push(machine, a & b);
    case DW_OP_or:
        return push(machine, a | b);
    case DW_OP_xor:
        return push(machine, a ^ b);
    case DW_OP_shl:
        return push(machine, b < 64 ? a << b : 0);
    case DW_OP_shr:
        return push(machine, b < 64 ? a >> b : 0);
    case DW_OP_eq:
        return push(machine, order == 0);
    case DW_OP_ne:
        return push(machine, order != 0);
    case DW_OP_lt:
        return push(machine, order < 0);
    case DW_OP_le:
        return push(machine, order <= 0);
    case DW_OP_gt:
        return push(machine, order > 0);
    case DW_OP_ge:
        return push(machine, order >= 0);
    default:
        machine->failed = true;
    }
}

static void apply(struct machine *machine, const Dwarf_Op *op, struct hp_frame_state *state,
                  uint64_t cfa, bool *is_value)
{
    uint64_t value = 0;
    switch (op->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, op->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, op->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(machine, &state->registers, op->atom - DW_OP_breg0, op->number);
    case DW_OP_bregx:
        return push_register(machine, &state->registers, op->number, op->number2);
    case DW_OP_regx:
        *is_value = true;
        return push_register(machine, &state->registers, op->number, 0);
    case DW_OP_stack_value:
        *is_value = true;
        return;
    case DW_OP_call_frame_cfa:
        return push(machine, cfa);
    case DW_OP_plus_uconst:
        return push(machine, pop(machine) + op->number);
    case DW_OP_deref:
        value = pop(machine);
        machine->failed = machine->failed || !hp_frame_read(state, value, &value);
        return push(machine, value);
    case DW_OP_dup:
        value = pop(machine);
        push(machine, value);
        return push(machine, value);
    case DW_OP_drop:
        pop(machine);
        return;
    default:
        return apply_binary(machine, op->atom);
    }
}

bool hp_expression_evaluate(struct hp_expression expression, struct hp_frame_state *state,
                            uint64_t cfa, uint64_t *result, bool *is_value)
{
    struct machine machine = {0};
    *is_value = false;
    for (size_t i = 0; i < expression.count && !machine.failed; i++)
        apply(&machine, &expression.ops[i], state, cfa, is_value);
    *result = pop(&machine);
    return !machine.failed;
}
