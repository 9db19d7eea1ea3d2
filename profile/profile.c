#include "profile/profile.h"

#include "base/text.h"

struct hp_profile *hp_profile_create(void)
{
    struct hp_profile *profile = HP_NEW(struct hp_profile);
    for (uint32_t root = 0; root < HP_STACK_ROOTS; root++)
        HP_PUSH(profile->stacks, {.parent = root});
    return profile;
}

void hp_profile_destroy(struct hp_profile *profile)
{
    if (!profile)
        return;
    hp_string_table_deinit(&profile->strings);
    free(profile->events.items);
    free(profile->modules.items);
    free(profile->functions.items);
    free(profile->frames.items);
    free(profile->locations.items);
    free(profile->stacks.items);
    free(profile->threads.items);
    free(profile->processes.items);
    free(profile->samples.items);
    hp_moments_deinit(&profile->moments);
    hp_map_deinit(&profile->function_index);
    hp_hash_index_deinit(&profile->stack_index);
    free(profile->first_rows.items);
    hp_map_deinit(&profile->sample_index);
    free(profile);
}

uint32_t hp_profile_add_event(struct hp_profile *profile, const char *name)
{
    return HP_PUSH(profile->events, {.name = hp_intern(&profile->strings, name)});
}

// Namesakes differ in where they are defined, or failing that in their parameters.
static void identify(const struct hp_profile *profile, const struct hp_function *function,
                     uint64_t *who, uint64_t *which)
{
    const char *path = profile->modules.items[function->module].path;
    *who = hp_pair(hp_string_id(path), hp_string_id(function->name));
    *which = hp_pair(hp_string_id(function->line ? function->file : function->signature),
                     function->line);
}

uint32_t hp_profile_add_function(struct hp_profile *profile, struct hp_function function)
{
    function.name = hp_intern(&profile->strings, function.name);
    function.signature =
        function.signature ? hp_intern(&profile->strings, function.signature) : function.name;
    function.file = hp_intern(&profile->strings, function.file);
    function.folded = function.folded ? hp_intern(&profile->strings, function.folded) : NULL;

    uint64_t who, which;
    identify(profile, &function, &who, &which);
    uint64_t known = hp_map_get(&profile->function_index, who, which);
    if (known) {
        struct hp_function *first = &profile->functions.items[known - 1];
        if (first->signature == first->name)
            first->signature = function.signature;
        return known - 1;
    }
    uint32_t index = HP_PUSH(profile->functions, function);
    hp_map_put(&profile->function_index, who, which, index + 1);
    return index;
}

void hp_profile_reopen(struct hp_profile *profile)
{
    HP_EACH (function, profile->functions) {
        uint64_t who, which;
        identify(profile, function, &who, &which);
        hp_map_put(&profile->function_index, who, which, function - profile->functions.items + 1);
    }

    for (uint32_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        if (i != node->parent + 1)
            hp_hash_add(&profile->stack_index, hp_hash_words(node->parent, node->location), i);
    }
}

uint32_t hp_profile_add_sample(struct hp_profile *profile, struct hp_sample sample)
{
    HP_FILL_UP(profile->first_rows, sample.stack + 1);
    unsigned *first_row = &profile->first_rows.items[sample.stack];
    if (!*first_row)
        return (*first_row = HP_PUSH(profile->samples, sample) + 1) - 1;
    struct hp_sample empty = sample;
    empty.count = empty.weight = 0;
    uint32_t row = *first_row - 1;
    const struct hp_sample *first = &profile->samples.items[row];
    if (first->event != sample.event || first->thread != sample.thread ||
        first->fell_on != sample.fell_on)
        row = HP_FIND_OR_PUSH(&profile->sample_index, hp_pair(sample.event, sample.thread),
                              hp_pair(sample.fell_on, sample.stack), profile->samples, empty);
    profile->samples.items[row].count += sample.count;
    profile->samples.items[row].weight += sample.weight;
    return row;
}

double hp_profile_whole_weight(const struct hp_profile *profile, uint32_t event)
{
    const struct hp_event_totals *totals = &profile->events.items[event];
    double weight = totals->lost_weight + totals->kernel_unseen_weight + totals->unsampled_weight;
    HP_EACH (sample, profile->samples)
        weight += sample->event == event ? sample->weight : 0;
    return weight;
}

bool hp_profile_expand(const struct hp_profile *profile, uint32_t stack, hp_index_vec *frames)
{
    frames->count = 0;
    for (; stack >= HP_STACK_ROOTS; stack = profile->stacks.items[stack].parent) {
        const struct hp_location *location =
            &profile->locations.items[profile->stacks.items[stack].location];
        for (uint32_t i = 0; i < location->frame_count; i++)
            HP_PUSH(*frames, location->first_frame + i);
    }
    return stack == HP_STACK_TRUNCATED;
}

bool hp_function_has_folded(const struct hp_function *function, const char *name)
{
    size_t length = strlen(name);
    for (const char *line = function->folded; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncmp(line, name, length) == 0 && strchr("(\n", line[length]))
            return true;
    }
    return false;
}

bool hp_stack_is_truncated(const struct hp_profile *profile, uint32_t stack)
{
    while (stack >= HP_STACK_ROOTS)
        stack = profile->stacks.items[stack].parent;
    return stack == HP_STACK_TRUNCATED;
}
