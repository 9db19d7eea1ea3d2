#include "symbolize/stalls/blame.h"

#include "profile/findings.h"

enum {
    MOST_QUICK_STEPS = 6,
    QUOTIENT_AND_REMAINDER = 1 << HP_RAX | 1 << HP_RDX
};

// A comparison and its branch retire as one.
static uint32_t start_of_pair(const struct hp_flow *flow, uint32_t step)
{
    bool is_fused = flow->steps.items[step].control == HP_BRANCHES_IF && step &&
                    hp_flow_only_way(flow, step) == step - 1 && hp_flow_op(flow, step - 1).fuses;
    return step - is_fused;
}

// Whether an instruction just before has brought in the same cache line.
static bool is_fetched(const struct hp_flow *flow, uint32_t step, const struct hp_op *op)
{
    for (int i = 0; i < MOST_QUICK_STEPS; i++) {
        if ((step = hp_flow_only_way(flow, step)) == HP_NO_STEP)
            return false;
        struct hp_op earlier = hp_flow_op(flow, step);
        if (earlier.writes & hp_operand_registers(op->memory))
            return false;
        if (hp_ops_are_within(op, &earlier, HP_CACHE_LINE_BYTES))
            return true;
    }
    return false;
}

// A conditional branch is not quick, since it may be mispredicted.
static bool is_quick(const struct hp_flow *flow, uint32_t step, const struct hp_op *op)
{
    enum hp_control control = flow->steps.items[step].control;
    return (control == HP_GOES_ON || control == HP_PADS || control == HP_JUMPS) &&
           op->class == HP_OP_PLAIN && !op->locked &&
           (!hp_op_touches_memory(op) || hp_op_is_on_stack(op) || is_fetched(flow, step, op));
}

// The last instruction on one way to the sample that can take long.
struct suspect {
    uint32_t step; // HP_NO_STEP if there is none nearby
    int distance;
    uint32_t since;
    struct hp_op op;
};

static struct suspect suspect_on(const struct hp_flow *flow, uint32_t way)
{
    struct suspect suspect = {.step = way};
    for (; suspect.step != HP_NO_STEP && suspect.distance < MOST_QUICK_STEPS; suspect.distance++) {
        struct hp_op op = hp_flow_op(flow, suspect.step);
        if (!is_quick(flow, suspect.step, &op)) {
            suspect.step = start_of_pair(flow, suspect.step);
            suspect.op = hp_flow_op(flow, suspect.step);
            return suspect;
        }
        suspect.since |= op.writes;
        suspect.step = hp_flow_only_way(flow, suspect.step);
    }
    return (struct suspect){HP_NO_STEP, .distance = MOST_QUICK_STEPS};
}

// Compilers copy a loop's test to before it, and give a division a path for small numbers.
static bool are_alike(const struct suspect *a, const struct suspect *b)
{
    if (a->step == HP_NO_STEP || b->step == HP_NO_STEP)
        return false;
    return a->step == b->step || (a->op.class == HP_OP_DIVIDES && b->op.class == HP_OP_DIVIDES) ||
           (a->op.mnemonic == b->op.mnemonic && hp_ops_are_within(&a->op, &b->op, 1));
}

// Whether `way` ends a loop that starts at `head` and has no other exit. It then runs at least as
// often as all other ways to the head.
static bool closes_plain_loop(const struct hp_flow *flow, uint32_t head, uint32_t way)
{
    for (uint32_t step = head; step < way; step++)
        if (flow->steps.items[step].control > HP_PADS)
            return false;
    return way >= head;
}

static struct hp_blame blame_one(uint32_t step)
{
    return (struct hp_blame){.steps[0] = step, .count = 1};
}

static struct hp_blame blame_at_join(const struct hp_flow *flow, uint32_t sampled,
                                     const uint32_t *ways, size_t count)
{
    struct suspect suspects[HP_MOST_WAYS] = {0};
    size_t nearest = 0, not_quick = 0;
    for (size_t i = 0; i < count; i++) {
        suspects[i] = suspect_on(flow, ways[i]);
        not_quick += !suspects[i].distance;
        nearest = suspects[i].distance < suspects[nearest].distance ? i : nearest;
    }
    struct hp_blame blame = blame_one(suspects[nearest].step);
    bool all_alike = !suspects[nearest].distance;
    for (size_t i = 0; i < count; i++) {
        all_alike &= are_alike(&suspects[nearest], &suspects[i]);
        blame.since |= suspects[i].since;
        if (suspects[i].step != blame.steps[0])
            blame.steps[blame.count++] = suspects[i].step;
    }
    if (all_alike)
        return blame;
    for (size_t i = 0; i < count; i++)
        if (not_quick == !suspects[i].distance && closes_plain_loop(flow, sampled, ways[i]))
            return blame_one(start_of_pair(flow, ways[i]));
    return (struct hp_blame){0};
}

static struct hp_blame blame_predecessor(const struct hp_flow *flow, uint32_t step)
{
    uint32_t ways[HP_MOST_WAYS];
    size_t count = hp_flow_ways(flow, step, ways);
    return count > 1 ? blame_at_join(flow, step, ways, count)
           : count   ? blame_one(start_of_pair(flow, ways[0]))
                     : (struct hp_blame){0};
}

// On Zen 5, an integer division leaves 30 to 45% of its samples to the one-cycle instruction that
// takes its result.
static struct hp_blame pass_to_division(const struct hp_flow *flow, struct hp_blame blame)
{
    if (!flow->has_integer_division || blame.count != 1 ||
        flow->steps.items[blame.steps[0]].control != HP_GOES_ON)
        return blame;
    struct hp_op user = hp_flow_op(flow, blame.steps[0]);
    if (!(user.reads & QUOTIENT_AND_REMAINDER) || !user.arithmetic ||
        user.arithmetic == HP_DO_MULTIPLY || hp_op_touches_memory(&user))
        return blame;
    struct hp_blame earlier = blame_predecessor(flow, blame.steps[0]);
    struct hp_op op = earlier.count ? hp_flow_op(flow, earlier.steps[0]) : (struct hp_op){0};
    earlier.since |= blame.since | user.writes;
    return op.class == HP_OP_DIVIDES && op.writes & user.reads ? earlier : blame;
}

struct hp_blame hp_blame(const struct hp_flow *flow, uint32_t sampled_step)
{
    return flow->has_string && hp_flow_op(flow, sampled_step).class == HP_OP_REPEATS
               ? blame_one(sampled_step)
               : pass_to_division(flow, blame_predecessor(flow, sampled_step));
}
