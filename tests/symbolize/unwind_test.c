// The unwinder on generated stacks, where an address is the index of its rule.
#include <criterion/criterion.h>
#include <dwarf.h>

#include "symbolize/expression.h"
#include "symbolize/unwind.h"
#include "tests/support/random.h"

enum {
    MOST_DEPTH = 60,
    STACK_BASE = 0x7000000
};

static struct hp_code_site code[MOST_DEPTH + 2];
static const struct hp_code_site *found[HP_MOST_FRAMES];
static uint64_t root_sp;
static uint64_t stack[MOST_DEPTH * 12];

static const struct hp_code_site *find(void *context, uint64_t address, bool is_return_address)
{
    (void)context;
    return address < MOST_DEPTH + 2 ? &code[address] : is_return_address ? NULL : &code[0];
}

static bool confirm(void *verdict, const struct hp_code_site *callee,
                    const struct hp_code_site *caller)
{
    return verdict && callee != caller;
}

// Frames 1 to `depth`, the last a root. Each has padding and keeps a frame pointer or does not.
static struct hp_sample_event generate(uint64_t *state, size_t depth)
{
    struct hp_sample_event sample = {
        .user = {.value = {[HP_RIP] = 1, [HP_RSP] = STACK_BASE}, .known = ~0U},
        .stack = (const uint8_t *)stack};
    uint64_t *awaits_frame_pointer = &sample.user.value[HP_RBP];
    size_t top = 0;
    random_fill(state, stack, sizeof(stack));
    for (size_t frame = 1; frame < depth; frame++) {
        size_t padding = random_below(state, 10);
        top += padding;
        code[frame].rule = (struct hp_unwind_rule){.kind = HP_RULE_OFFSETS,
                                                   .cfa_register = HP_RSP,
                                                   .cfa_offset = 8 * padding + 8,
                                                   .saved_at[HP_SLOT_RIP] = -8};
        if (random_below(state, 2)) {
            code[frame].rule = hp_frame_pointer_rule();
            *awaits_frame_pointer = STACK_BASE + 8 * top;
            awaits_frame_pointer = &stack[top++];
        }
        stack[top++] = frame + 1;
    }
    code[depth].rule = (struct hp_unwind_rule){.kind = HP_RULE_ROOT};
    sample.stack_size = 8 * top;
    return sample;
}

Test(unwind, a_whole_stack_gives_every_frame_and_a_cut_one_a_marked_prefix)
{
    for (uint64_t seed = 0; seed < 500; seed++) {
        uint64_t state = seed;
        size_t depth = 2 + random_below(&state, MOST_DEPTH - 1), count;
        struct hp_sample_event sample = generate(&state, depth);
        const struct hp_code_lookup lookup = {find, confirm, .context = &state};
        cr_assert_eq(hp_unwind(&sample, &lookup, found, &count, &root_sp), HP_UNWIND_COMPLETE,
                     "seed %lu", seed);
        cr_assert_eq(count, depth);
        cr_assert_eq(root_sp, STACK_BASE + sample.stack_size);

        sample.stack_size = random_below(&state, sample.stack_size);
        cr_assert_eq(hp_unwind(&sample, &lookup, found, &count, &root_sp), HP_UNWIND_TOO_DEEP,
                     "seed %lu", seed);
        for (size_t i = 0; i < count; i++)
            cr_assert_eq(found[i], &code[i + 1]);
    }
}

Test(unwind, an_unconfirmed_frame_pointer_is_not_followed)
{
    uint64_t state = 3;
    size_t count;
    struct hp_sample_event sample = generate(&state, MOST_DEPTH);
    cr_assert_eq(hp_unwind(&sample, &(struct hp_code_lookup){find, confirm, .context = NULL}, found,
                           &count, &root_sp),
                 HP_UNWIND_STUCK);
    cr_assert_eq(found[count - 1]->rule.check, HP_CHECK_ANY_CALL);
}

Test(unwind, a_frame_pointer_loop_ends)
{
    uint64_t looped[] = {STACK_BASE, 2, STACK_BASE, 1};
    struct hp_sample_event sample = {
        .user = {.value = {[HP_RIP] = 1, [HP_RSP] = STACK_BASE, [HP_RBP] = STACK_BASE + 16},
                 .known = ~0U},
        .stack = (const uint8_t *)looped,
        .stack_size = sizeof(looped)};
    code[1].rule = code[2].rule = hp_frame_pointer_rule();
    looped[3] = 2;
    size_t count;
    cr_assert_eq(hp_unwind(&sample, &(struct hp_code_lookup){find, confirm, .context = looped},
                           found, &count, &root_sp),
                 HP_UNWIND_STUCK);
    cr_assert_eq(count, 2);
}

Test(expression, the_rule_of_a_plt_stub)
{
    const Dwarf_Op ops[] = {{.atom = DW_OP_breg7, .number = 8},
                            {.atom = DW_OP_breg16},
                            {.atom = DW_OP_lit15},
                            {.atom = DW_OP_and},
                            {.atom = DW_OP_lit11},
                            {.atom = DW_OP_ge},
                            {.atom = DW_OP_lit3},
                            {.atom = DW_OP_shl},
                            {.atom = DW_OP_plus}};
    for (uint64_t offset = 0; offset < 16; offset++) {
        struct hp_frame_state state = {
            .registers = {.value = {[HP_RSP] = 1000, [HP_RIP] = 0x1020 + offset}, .known = ~0U}};
        uint64_t cfa;
        bool is_value;
        cr_assert(
            hp_expression_evaluate((struct hp_expression){ops, 9}, &state, 0, &cfa, &is_value));
        cr_assert_eq(cfa, offset < 11 ? 1008 : 1016);
    }
}

Test(expression, nothing_comes_of_unknown_registers_or_absent_memory)
{
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint64_t random = seed, result;
        Dwarf_Op ops[24];
        size_t count = 1 + random_below(&random, 24);
        for (size_t i = 0; i < count; i++)
            ops[i] =
                (Dwarf_Op){.atom = random_below(&random, 0xa0), .number = random_next(&random)};
        ops[random_below(&random, count)].atom = seed & 1 ? DW_OP_deref : DW_OP_breg6;
        bool is_value;
        cr_assert_not(hp_expression_evaluate((struct hp_expression){ops, count},
                                             &(struct hp_frame_state){0}, 0, &result, &is_value),
                      "seed %lu", seed);
    }
}
