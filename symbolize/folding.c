#include "symbolize/folding.h"

#include "base/text.h"

struct resolver {
    struct hp_profile *profile;
    struct hp_map functions, locations; // what is made for a folded one and a name, plus one
    struct hp_map trusted; // locations of folded code that ran as the function its DWARF describes
};

static struct hp_function function_at(const struct hp_profile *profile, uint32_t location,
                                      uint32_t *index)
{
    const struct hp_location *at = &profile->locations.items[location];
    *index = profile->frames.items[at->first_frame + at->frame_count - 1].function;
    return profile->functions.items[*index];
}

static const char *signature_of(const struct hp_function *function)
{
    return function->signature ? function->signature : function->name;
}

// Only the function that the DWARF describes has lines and inlined calls. Another gets the line
// where it is declared.
static uint32_t location_as(struct resolver *resolver, uint32_t location,
                            const struct hp_function *callee)
{
    struct hp_profile *profile = resolver->profile;
    uint32_t name = hp_string_id(hp_intern(&profile->strings, signature_of(callee))), index;
    uint64_t known = hp_map_get(&resolver->locations, location, name);
    if (known)
        return known - 1;
    struct hp_function function = function_at(profile, location, &index);
    bool is_described = hp_equal(function.signature, signature_of(callee));
    function.name = callee->name;
    if (!is_described) {
        function.signature = callee->signature;
        function.file = callee->file;
        function.line = callee->line;
    }
    if (!(known = hp_map_get(&resolver->functions, index, name)))
        hp_map_put(&resolver->functions, index, name,
                   known = hp_profile_add_function(profile, function) + 1);
    const struct hp_function *made = &profile->functions.items[known - 1];

    struct hp_location copy = profile->locations.items[location];
    uint32_t first = profile->frames.count;
    for (uint32_t i = 0; is_described && i < copy.frame_count; i++)
        HP_PUSH(profile->frames, profile->frames.items[copy.first_frame + i]);
    if (!is_described)
        HP_PUSH(profile->frames, {made->file, made->line, 0});
    profile->frames.items[profile->frames.count - 1].function = known - 1;
    copy.first_frame = first;
    copy.frame_count = profile->frames.count - first;
    uint32_t resolved = HP_PUSH(profile->locations, copy);
    hp_map_put(&resolver->locations, location, name, resolved + 1);
    if (is_described)
        hp_map_put(&resolver->trusted, resolved, 0, 1);
    return resolved;
}

void hp_folding_resolve(struct hp_modules *modules)
{
    struct hp_profile *profile = modules->profile;
    struct resolver resolver = {.profile = profile};
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        struct hp_stack_node *node = &profile->stacks.items[i];
        uint32_t index, caller = profile->stacks.items[node->parent].location;
        struct hp_function function = function_at(profile, node->location, &index);
        // In a caller that is folded too, the call site is that of only one of its functions.
        if (!function.folded || node->parent < HP_STACK_ROOTS ||
            (function_at(profile, caller, &index).folded &&
             !hp_map_get(&resolver.trusted, caller, 0)))
            continue;
        struct hp_location site = profile->locations.items[caller];
        const struct hp_function *callee =
            site.module < modules->all.count
                ? hp_namer_callee(modules->all.items[site.module]->job, site.address)
                : NULL;
        if (callee && callee->name && hp_function_has_folded(&function, signature_of(callee)))
            node->location = location_as(&resolver, node->location, callee);
    }
    hp_map_deinit(&resolver.functions);
    hp_map_deinit(&resolver.locations);
    hp_map_deinit(&resolver.trusted);
}
