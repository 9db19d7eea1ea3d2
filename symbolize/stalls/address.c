#include "symbolize/stalls/address.h"

#include "base/remote.h"

#include "base/cursor.h"

enum {
    MOST_STEPS_BACK = 24,
    MOST_TERMS = 64,
    UNKNOWN = -1, // in place of a term's index
    LOWEST_ADDRESS = 1 << 16,
    ADDRESS_BITS = 56,
};

// Each term follows its inputs, and the last is the result.
struct hp_term {
    enum {
        CONSTANT,
        REGISTER,
        BIAS,
        STACK,  // what is at the address `left`
        MEMORY, // the same, from the target as it is now
        ARITHMETIC
    } kind;
    enum hp_arithmetic arithmetic;
    uint8_t bits; // of the result; for an extension, of the input
    uint8_t left, right;
    uint64_t value;
};

// Instructions in the order that they run. The sample was taken just before the one at `sampled`.
struct path {
    HP_VEC(struct hp_op) ops;
    size_t sampled;
    uint32_t spoilt; // registers of the sample that are of no use
    bool may_read_target;
    struct hp_formula formula;
};

static void path_deinit(struct path *path)
{
    free(path->ops.items);
    free(path->formula.terms.items);
}

static int add_term(struct path *path, struct hp_term term)
{
    return path->formula.terms.count < MOST_TERMS ? (int)HP_PUSH(path->formula.terms, term)
                                                  : UNKNOWN;
}

static int constant(struct path *path, uint64_t value)
{
    return add_term(path, (struct hp_term){CONSTANT, .bits = 64, .value = value});
}

static int combine(struct path *path, enum hp_arithmetic arithmetic, int bits, int left, int right)
{
    return left == UNKNOWN || right == UNKNOWN
               ? UNKNOWN
               : add_term(path, (struct hp_term){ARITHMETIC, arithmetic, bits, left, right, 0});
}

// These give the term for a value as it is just before the instruction `at`.
static int register_value(struct path *path, uint8_t number, size_t at);
static int argument_value(struct path *path, const struct hp_argument *argument, size_t at);

static int address_value(struct path *path, size_t at)
{
    const struct hp_op *op = &path->ops.items[at];
    struct hp_memory_operand memory = op->memory;
    int sum = op->has_address ? constant(path, memory.displacement) : UNKNOWN;
    if (sum != UNKNOWN && memory.base != HP_NO_REGISTER)
        sum = combine(path, HP_DO_ADD, 64, sum,
                      memory.base == HP_RIP ? add_term(path, (struct hp_term){BIAS, .bits = 64})
                                            : register_value(path, memory.base, at));
    if (sum == UNKNOWN || memory.index == HP_NO_REGISTER)
        return sum;
    int index = register_value(path, memory.index, at);
    return combine(path, HP_DO_ADD, 64, sum,
                   combine(path, HP_DO_MULTIPLY, 64, index, constant(path, memory.scale)));
}

// From the path's last store to that place, or else from memory.
static int loaded_value(struct path *path, int bits, size_t at)
{
    const struct hp_op *ops = path->ops.items, *load = &ops[at];
    bool is_local = hp_op_is_on_stack(load);
    if (!is_local && !path->may_read_target)
        return UNKNOWN;
    for (size_t i = HP_MAX(at, path->sampled); i-- > HP_MIN(at, path->sampled);) {
        if (is_local && ops[i].writes & hp_operand_registers(load->memory))
            return UNKNOWN;
        if (!ops[i].stores || !hp_ops_are_within(&ops[i], load, 1))
            continue;
        return i < at && ops[i].arithmetic == HP_DO_COPY && ops[i].result.bits == bits
                   ? argument_value(path, &ops[i].right, i)
                   : UNKNOWN;
    }
    // Below the frame pointer may be below the stack pointer too, which the sample lacks.
    if (load->memory.base != HP_RSP && !path->may_read_target)
        return UNKNOWN;
    path->formula.reads_target |= load->memory.base != HP_RSP;
    int address = address_value(path, at);
    return address == UNKNOWN ? UNKNOWN
                              : add_term(path, (struct hp_term){is_local ? STACK : MEMORY,
                                                                .bits = bits, .left = address});
}

static int argument_value(struct path *path, const struct hp_argument *argument, size_t at)
{
    int value = argument->kind == HP_IS_CONSTANT   ? constant(path, argument->constant)
                : argument->kind == HP_IS_REGISTER ? register_value(path, argument->number, at)
                                                   : loaded_value(path, argument->bits, at);
    return argument->bits == 64 ? value : combine(path, HP_DO_COPY, argument->bits, value, value);
}

static int result_value(struct path *path, uint8_t number, size_t at)
{
    const struct hp_op *op = &path->ops.items[at];
    // A narrower result leaves the rest of its register as it was.
    if (!op->arithmetic || op->result.kind != HP_IS_REGISTER || op->result.number != number ||
        op->result.bits < 32)
        return UNKNOWN;
    int right = op->arithmetic == HP_DO_ADDRESS ? address_value(path, at)
                                                : argument_value(path, &op->right, at);
    if (op->arithmetic == HP_DO_EXTEND_SIGN)
        right = combine(path, HP_DO_EXTEND_SIGN, op->right.bits, right, right);
    if (right == UNKNOWN || op->arithmetic <= HP_DO_ADDRESS)
        return combine(path, HP_DO_COPY, op->result.bits, right, right);
    return combine(path, op->arithmetic, op->result.bits, argument_value(path, &op->left, at),
                   right);
}

// Whether the instructions between `at` and the sample only add constants to a register, and if so
// what must be added to the sampled value.
static bool is_offset_of_sample(const struct path *path, uint8_t number, size_t at,
                                uint64_t *offset)
{
    *offset = 0;
    for (size_t i = HP_MIN(at, path->sampled); i < HP_MAX(at, path->sampled); i++) {
        const struct hp_op *op = &path->ops.items[i];
        if (!(op->writes >> number & 1))
            continue;
        if ((op->arithmetic != HP_DO_ADD && op->arithmetic != HP_DO_SUBTRACT) ||
            op->right.kind != HP_IS_CONSTANT || op->result.kind != HP_IS_REGISTER ||
            op->result.bits != 64)
            return false;
        bool adds = (op->arithmetic == HP_DO_ADD) == (i >= path->sampled);
        *offset += adds ? op->right.constant : -op->right.constant;
    }
    return !(path->spoilt >> number & 1);
}

static int register_value(struct path *path, uint8_t number, size_t at)
{
    uint64_t offset;
    if (is_offset_of_sample(path, number, at, &offset)) {
        int sampled = add_term(path, (struct hp_term){REGISTER, .bits = 64, .value = number});
        return offset ? combine(path, HP_DO_ADD, 64, sampled, constant(path, offset)) : sampled;
    }
    while (at--)
        if (path->ops.items[at].writes >> number & 1)
            return result_value(path, number, at);
    return UNKNOWN;
}

static struct hp_formula formula_at(struct path *path, size_t at)
{
    struct hp_formula formula = {0};
    path->formula.terms.count = 0;
    if (address_value(path, at) != UNKNOWN) {
        formula = path->formula;
        path->formula = (struct hp_formula){0};
    }
    return formula;
}

struct hp_formula hp_formula_before(const struct hp_op *op)
{
    HP_SCOPED(path_deinit) struct path path = {0};
    HP_PUSH(path.ops, *op);
    return formula_at(&path, 0);
}

static struct hp_formula look_back(const struct hp_flow *flow, uint32_t step,
                                   const struct hp_op *op, uint32_t since, bool may_read_target)
{
    bool is_intact = !((op->writes | since) & hp_operand_registers(op->memory));
    uint32_t steps[MOST_STEPS_BACK];
    size_t count = 0;
    while (!is_intact && count < MOST_STEPS_BACK &&
           (step = hp_flow_only_way(flow, step)) != HP_NO_STEP)
        steps[count++] = step;
    HP_SCOPED(path_deinit)
    struct path path = {.sampled = count + 1, .spoilt = since, .may_read_target = may_read_target};
    while (count)
        HP_PUSH(path.ops, hp_flow_op(flow, steps[--count]));
    return formula_at(&path, HP_PUSH(path.ops, *op));
}

// In a loop that was unrolled, the next turn is the next copy of the instruction.
static struct hp_formula look_ahead(const struct hp_flow *flow, uint32_t step,
                                    const struct hp_op *op, uint32_t since)
{
    HP_AUTO_VEC hp_index_vec cycle = hp_flow_cycle(flow, step, HP_MOST_LOOP_STEPS);
    HP_SCOPED(path_deinit) struct path path = {.spoilt = since};
    HP_EACH (each, cycle) {
        struct hp_op next = hp_flow_op(flow, *each);
        size_t at = HP_PUSH(path.ops, next);
        if (next.mnemonic == op->mnemonic && hp_ops_are_within(&next, op, 1) &&
            next.writes == op->writes && next.stores == op->stores)
            return formula_at(&path, at);
    }
    return (struct hp_formula){0};
}

struct hp_formula hp_formula_after(const struct hp_flow *flow, uint32_t step, uint32_t since)
{
    struct hp_op op = hp_flow_op(flow, step);
    // A string instruction leaves its registers just beyond what it has touched.
    if (op.class == HP_OP_REPEATS)
        return hp_formula_before(&op);
    struct hp_formula formula = look_back(flow, step, &op, since, false);
    if (!formula.terms.count && op.has_address)
        formula = look_ahead(flow, step, &op, since);
    return formula.terms.count ? formula : look_back(flow, step, &op, since, true);
}

static uint64_t extend_sign(uint64_t value, int bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t compute(const struct hp_term *term, uint64_t left, uint64_t right)
{
    unsigned shift = right & (term->bits - 1), rest = (term->bits - shift) & (term->bits - 1);
    switch (term->arithmetic) {
    // clang-format off
    case HP_DO_EXTEND_SIGN: return extend_sign(right, term->bits);
    case HP_DO_ADD: return left + right;
    case HP_DO_SUBTRACT: return left - right;
    case HP_DO_MULTIPLY: return left * right;
    case HP_DO_SHIFT_LEFT: return left << shift;
    case HP_DO_SHIFT_RIGHT: return left >> shift;
    case HP_DO_SHIFT_SIGNED: return (int64_t)extend_sign(left, term->bits) >> shift;
    case HP_DO_ROTATE_LEFT: return left << shift | left >> rest;
    case HP_DO_ROTATE_RIGHT: return left >> shift | left << rest;
    case HP_DO_AND: return left & right;
    case HP_DO_OR: return left | right;
    case HP_DO_XOR: return left ^ right;
    default: return right;
        // clang-format on
    }
}

static bool read_stack(const struct hp_sample_event *sample, uint64_t address, uint64_t *out)
{
    struct hp_cursor stack = hp_cursor_over(sample->stack, sample->stack_size);
    hp_take(&stack, address - sample->user.value[HP_RSP]);
    *out = hp_take_u64(&stack);
    return !stack.overrun;
}

// A function that calls none keeps locals below the stack pointer, where the copy does not reach.
static bool load(const struct hp_term *term, const struct hp_sample_event *sample, pid_t live_tid,
                 uint64_t address, uint64_t *out, bool *is_late)
{
    if (term->kind == STACK && read_stack(sample, address, out))
        return true;
    *is_late = true;
    *out = 0;
    return live_tid && hp_peek(live_tid, address, out, term->bits / 8) == term->bits / 8;
}

bool hp_formula_evaluate(const struct hp_formula *formula, const struct hp_sample_event *sample,
                         uint64_t bias, pid_t live_tid, struct hp_found_address *out)
{
    uint64_t values[MOST_TERMS], value = 0;
    out->is_late = false;
    HP_EACH (term, formula->terms) {
        if (term->kind == ARITHMETIC)
            value = compute(term, values[term->left], values[term->right]);
        else if (term->kind == REGISTER && sample->user.known >> term->value & 1)
            value = sample->user.value[term->value];
        else if (term->kind == CONSTANT || term->kind == BIAS)
            value = term->kind == BIAS ? bias : term->value;
        else if (term->kind == REGISTER ||
                 !load(term, sample, live_tid, values[term->left], &value, &out->is_late))
            return false;
        if (term->arithmetic != HP_DO_EXTEND_SIGN)
            value &= UINT64_MAX >> (64 - term->bits);
        values[term - formula->terms.items] = value;
    }
    out->address = value;
    return value >= LOWEST_ADDRESS && !(value >> ADDRESS_BITS);
}
