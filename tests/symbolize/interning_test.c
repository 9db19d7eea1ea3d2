#include <criterion/criterion.h>

#include "profile/profile.h"
#include "tests/support/random.h"

static uint32_t search(const struct hp_profile *profile, uint32_t parent, uint32_t location)
{
    uint32_t node = HP_STACK_ROOTS;
    while (node < profile->stacks.count && (profile->stacks.items[node].parent != parent ||
                                            profile->stacks.items[node].location != location))
        node++;
    return node;
}

static void add_stacks(struct hp_profile *profile, uint64_t *state)
{
    for (int i = 0; i < 200; i++) {
        uint32_t node = random_below(state, HP_STACK_ROOTS);
        for (size_t depth = random_below(state, 8); depth; depth--) {
            uint32_t location = random_below(state, 3), expected = search(profile, node, location);
            node = hp_profile_add_stack(profile, node, location);
            cr_assert_eq(node, expected);
        }
    }
}

Test(interning, a_stack_is_one_node_also_in_a_profile_that_was_loaded)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        uint64_t state = seed;
        HP_AUTO(hp_profile) struct hp_profile *made = hp_profile_create();
        HP_AUTO(hp_profile) struct hp_profile *loaded = hp_profile_create();
        add_stacks(made, &state);
        for (size_t i = HP_STACK_ROOTS; i < made->stacks.count; i++)
            HP_PUSH(loaded->stacks, made->stacks.items[i]);
        hp_profile_reopen(loaded);
        add_stacks(loaded, &state);
    }
}
