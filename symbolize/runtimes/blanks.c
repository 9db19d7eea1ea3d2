#include "symbolize/runtimes/blanks.h"

void hp_blanks_deinit(struct hp_blanks *blanks)
{
    hp_arena_deinit(&blanks->sites);
    hp_map_deinit(&blanks->by_location);
    free(blanks->fillings.items);
    free(blanks->locations.items);
}

const struct hp_code_site *hp_blanks_add(struct hp_blanks *blanks, struct hp_profile *profile,
                                         const struct hp_code_site *stand_in)
{
    struct hp_location twin = profile->locations.items[stand_in->location];
    struct hp_code_site site = {.location = HP_PUSH(profile->locations, twin)};
    return hp_arena_copy(&blanks->sites, &site, sizeof(site));
}

void hp_blanks_fill(struct hp_blanks *blanks, const struct hp_code_site *blank,
                    size_t replaced_callers, const struct hp_code_site *const *sites, size_t count)
{
    hp_map_put(&blanks->by_location, blank->location, 0,
               HP_PUSH(blanks->fillings, {blanks->locations.count, count, replaced_callers}) + 1);
    while (count--)
        HP_PUSH(blanks->locations, sites[count]->location);
}

void hp_blanks_apply(const struct hp_blanks *blanks, struct hp_profile *profile)
{
    if (!blanks->fillings.count)
        return;
    size_t count = profile->stacks.count;
    HP_AUTO_FREE uint32_t *filled = hp_alloc(count, sizeof(*filled));
    for (uint32_t stack = 0; stack < count; stack++) {
        struct hp_stack_node node = profile->stacks.items[stack];
        uint64_t known =
            stack < HP_STACK_ROOTS ? 0 : hp_map_get(&blanks->by_location, node.location, 0);
        if (!known) {
            filled[stack] = stack < HP_STACK_ROOTS || filled[node.parent] == node.parent
                                ? stack
                                : hp_profile_add_stack(profile, filled[node.parent], node.location);
            continue;
        }
        const struct hp_filling *filling = &blanks->fillings.items[known - 1];
        filled[stack] = filled[node.parent];
        for (uint32_t i = 0; i < filling->replaced_callers; i++)
            filled[stack] = profile->stacks.items[filled[stack]].parent;
        for (uint32_t i = 0; i < filling->count; i++)
            filled[stack] = hp_profile_add_stack(profile, filled[stack],
                                                 blanks->locations.items[filling->first + i]);
    }
    HP_EACH (sample, profile->samples)
        sample->stack = filled[sample->stack];
}
