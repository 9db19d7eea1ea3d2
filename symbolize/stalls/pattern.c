#include "symbolize/stalls/pattern.h"

enum {
    MOST_STEPS_TO_STORE = 4,
    MOST_STEPS_OF_SPIN = 12
};

typedef HP_VEC(struct hp_op) op_list;

static uint32_t spread(uint32_t marked, const struct hp_op *op, bool marks_result)
{
    return marks_result || marked & op->reads ? marked | op->writes : marked & ~op->writes;
}

// Whether the next address depends on what was loaded from the same object. `*is_lost` says that
// this went where it cannot be followed.
static bool is_chain(const op_list *loop, const struct hp_op *access, bool *is_lost)
{
    uint32_t address = hp_operand_registers(access->memory);
    uint32_t loaded = access->loads ? access->writes : 0;
    bool is_same_object = !(access->writes & address);
    for (const struct hp_op *op = loop->items; op < loop->items + loop->count - 1; op++) {
        *is_lost |= op->stores && hp_op_is_on_stack(op) && loaded & op->reads;
        loaded = spread(loaded, op,
                        is_same_object && op->loads &&
                            hp_ops_are_within(op, access, 4 * HP_CACHE_LINE_BYTES));
        is_same_object &= !(op->writes & address);
    }
    return loaded & address;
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
    struct hp_loop_access result = {HP_PATTERN_UNKNOWN, is_written_back(flow, step, &access),
                                    HP_NO_REGISTER};
    if (access.class == HP_OP_REPEATS) {
        result.pattern = HP_PATTERN_STREAM;
        return result;
    }
    HP_AUTO_VEC hp_index_vec cycle = hp_flow_cycle(flow, step);
    HP_AUTO_VEC op_list loop = {0};
    uint32_t changed = 0, address = hp_operand_registers(access.memory);
    bool is_lost = false;
    HP_EACH (each, cycle) {
        HP_PUSH(loop, hp_flow_op(flow, *each));
        changed |= loop.items[loop.count - 1].writes;
        is_lost |= flow->steps.items[*each].control == HP_CALLS;
    }
    if (!access.has_address || !(changed & address))
        return result;
    if (address & ~changed)
        result.fixed_register = __builtin_ctz(address & ~changed);
    bool calls = is_lost;
    result.pattern = !calls && is_chain(&loop, &access, &is_lost) ? HP_PATTERN_CHAIN
                     : is_stream(&loop, &access)                  ? HP_PATTERN_STREAM
                     : is_lost                                    ? HP_PATTERN_UNKNOWN
                                                                  : HP_PATTERN_GATHER;
    return result;
}

uint32_t hp_pause_beside(const struct hp_flow *flow, uint32_t step)
{
    if (!flow->has_pause)
        return HP_NO_STEP;
    HP_AUTO_VEC hp_index_vec cycle = hp_flow_cycle(flow, step);
    for (size_t i = 0; cycle.count <= MOST_STEPS_OF_SPIN && i < cycle.count; i++)
        if (hp_flow_op(flow, cycle.items[i]).class == HP_OP_PAUSES)
            return cycle.items[i];
    return HP_NO_STEP;
}
