#include "symbolize/stalls/pattern.h"

#include <math.h>

enum {
    FIRST_LOCAL = HP_REGISTER_COUNT + 2, // after the flags
    REGISTERS = 32,
    MOST_STEPS_TO_STORE = 4,
    MOST_STEPS_OF_SPIN = 12
};

// The instructions of one turn, with the access last.
typedef HP_VEC(struct hp_op) op_list;

static uint32_t number_of_local(const op_list *loop, const struct hp_op *op)
{
    // Those that are never stored share the last number.
    for (size_t i = 0, number = FIRST_LOCAL; i < loop->count && number + 1 < REGISTERS; i++) {
        const struct hp_op *store = &loop->items[i];
        if (store->stores && hp_op_is_on_stack(store) && hp_ops_are_within(store, op, 1))
            return number;
        number += store->stores && hp_op_is_on_stack(store);
    }
    return REGISTERS - 1;
}

// Unoptimised code keeps its variables on the stack. This treats them as further registers.
static op_list with_locals_in_registers(const op_list *loop)
{
    op_list lifted = {0};
    HP_EACH (original, *loop) {
        struct hp_op op = *original;
        if (hp_op_touches_memory(&op) && hp_op_is_on_stack(&op)) {
            uint32_t number = number_of_local(loop, &op);
            op.reads |= (uint32_t)op.loads << number;
            op.writes |= (uint32_t)op.stores << number;
            op.loads = op.stores = false;
            struct hp_argument *arguments[] = {&op.result, &op.left, &op.right};
            for (size_t i = 0; i < HP_COUNT(arguments); i++)
                if (arguments[i]->kind == HP_IS_MEMORY)
                    *arguments[i] =
                        (struct hp_argument){HP_IS_REGISTER, number, arguments[i]->bits, 0};
        }
        HP_PUSH(lifted, op);
    }
    return lifted;
}

static uint32_t spread(uint32_t marked, const struct hp_op *op, bool marks_result)
{
    return marks_result || marked & op->reads ? marked | op->writes : marked & ~op->writes;
}

// Whether the next address depends on what was loaded from the same object.
static bool is_chain(const op_list *loop, const struct hp_op *access)
{
    uint32_t address = hp_operand_registers(access->memory);
    uint32_t loaded = access->loads ? access->writes : 0;
    bool is_same_object = !(access->writes & address);
    for (const struct hp_op *op = loop->items; op < loop->items + loop->count - 1; op++) {
        loaded = spread(loaded, op,
                        is_same_object && op->loads &&
                            hp_ops_are_within(op, access, 4 * HP_CACHE_LINE_BYTES));
        is_same_object &= !(op->writes & address);
    }
    return loaded & address;
}

// Whether some load of the loop gives its own next address. The access may hang on that chain.
static bool has_chain(const op_list *loop)
{
    for (size_t first = 0; first < loop->count; first++) {
        const struct hp_op *load = &loop->items[first];
        uint32_t loaded = load->loads ? load->writes : 0;
        for (size_t i = 1; loaded && i < loop->count; i++)
            loaded = spread(loaded, &loop->items[(first + i) % loop->count], false);
        if (loaded & hp_operand_registers(load->memory))
            return true;
    }
    return false;
}

static double reach_of_operand(const double *reaches, struct hp_memory_operand memory)
{
    return reaches[memory.base] + (memory.scale ? reaches[memory.index] * memory.scale : 0);
}

static double reach_of_result(const double *reaches, const struct hp_op *op)
{
    double left = op->left.kind == HP_IS_REGISTER ? reaches[op->left.number] : INFINITY;
    double right = op->right.kind == HP_IS_REGISTER   ? reaches[op->right.number]
                   : op->right.kind == HP_IS_CONSTANT ? 0
                                                      : INFINITY;
    double constant = op->right.kind == HP_IS_CONSTANT ? op->right.constant : INFINITY;
    switch (op->arithmetic) {
    case HP_DO_COPY:
    case HP_DO_EXTEND_SIGN:
        return op->right.bits < 32 ? fmin(right, 1 << op->right.bits) : right;
    case HP_DO_ADDRESS:
        return reach_of_operand(reaches, op->memory);
    case HP_DO_ADD:
    case HP_DO_SUBTRACT:
        return left + right;
    case HP_DO_AND:
        return constant;
    case HP_DO_SHIFT_LEFT:
        return left ? left * exp2(constant) : right;
    case HP_DO_MULTIPLY:
        return left && constant ? left * constant : right;
    default:
        return INFINITY;
    }
}

// How far the address can move while the loop runs, where masks and narrow types bound that.
static double reach_of(const op_list *loop, const struct hp_op *access, uint32_t changed)
{
    double reaches[REGISTERS];
    for (int number = 0; number < REGISTERS; number++)
        reaches[number] = changed >> number & 1 ? INFINITY : 0;
    // Twice round, up to the access.
    for (size_t i = 0; i + 1 < 2 * loop->count; i++) {
        const struct hp_op *op = &loop->items[i % loop->count];
        double reach = reach_of_result(reaches, op);
        for (int number = 0; number < REGISTERS; number++)
            if (op->writes >> number & 1)
                reaches[number] = op->result.kind == HP_IS_REGISTER &&
                                          op->result.number == number && op->result.bits >= 32
                                      ? reach
                                      : INFINITY;
    }
    return reach_of_operand(reaches, access->memory);
}

// Whether the address only has fixed amounts added to it.
static bool is_stream(const op_list *loop, const struct hp_op *access)
{
    uint32_t irregular = 0;
    // Twice round, up to the access.
    for (size_t i = 0; i + 1 < 2 * loop->count; i++) {
        const struct hp_op *op = &loop->items[i % loop->count];
        irregular = spread(irregular, op,
                           op->loads || !op->arithmetic || op->arithmetic > HP_DO_SHIFT_LEFT);
    }
    return !(irregular & hp_operand_registers(access->memory));
}

static bool is_written_back(const struct hp_flow *flow, uint32_t step, const struct hp_op *load)
{
    uint32_t changed = load->writes;
    for (uint32_t next = step + 1; next <= step + MOST_STEPS_TO_STORE && next < flow->steps.count &&
                                   flow->steps.items[next].control <= HP_PADS &&
                                   !(changed & hp_operand_registers(load->memory));
         next++) {
        struct hp_op op = hp_flow_op(flow, next);
        if (op.stores && hp_ops_are_within(&op, load, 1))
            return true;
        changed |= op.writes;
    }
    return false;
}

struct hp_loop_access hp_loop_access_of(const struct hp_flow *flow, uint32_t step)
{
    struct hp_op access = hp_flow_op(flow, step);
    struct hp_loop_access result = {.is_written_back = is_written_back(flow, step, &access),
                                    .fixed_register = HP_NO_REGISTER};
    if (access.class == HP_OP_REPEATS) {
        result.pattern = HP_PATTERN_STREAM;
        return result;
    }
    HP_AUTO_VEC hp_index_vec cycle = hp_flow_cycle(flow, step, HP_MOST_LOOP_STEPS);
    HP_AUTO_VEC op_list plain = {0};
    bool calls = false;
    HP_EACH (each, cycle) {
        HP_PUSH(plain, hp_flow_op(flow, *each));
        calls |= flow->steps.items[*each].control == HP_CALLS;
    }
    HP_AUTO_VEC op_list loop = with_locals_in_registers(&plain);
    uint32_t changed = 0, address = hp_operand_registers(access.memory);
    HP_EACH (op, loop)
        changed |= op->writes;
    if (!access.has_address || !(changed & address))
        return result;
    if (address & ~changed)
        result.fixed_register = __builtin_ctz(address & ~changed);
    double reach = reach_of(&loop, &access, changed);
    result.reach_bytes = reach < UINT32_MAX ? reach : 0;
    result.pattern = is_stream(&loop, &access)  ? HP_PATTERN_STREAM
                     : calls                    ? HP_PATTERN_UNKNOWN
                     : is_chain(&loop, &access) ? HP_PATTERN_CHAIN
                     : has_chain(&loop)         ? HP_PATTERN_UNKNOWN
                                                : HP_PATTERN_GATHER;
    return result;
}

uint32_t hp_pause_beside(const struct hp_flow *flow, uint32_t step)
{
    if (!flow->has_pause)
        return HP_NO_STEP;
    HP_AUTO_VEC hp_index_vec cycle = hp_flow_cycle(flow, step, MOST_STEPS_OF_SPIN);
    HP_EACH (each, cycle)
        if (hp_flow_op(flow, *each).class == HP_OP_PAUSES)
            return *each;
    return HP_NO_STEP;
}
