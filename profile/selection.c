#include "profile/selection.h"

#include <math.h>

const struct hp_location *hp_sample_location(const struct hp_profile *profile,
                                             const struct hp_sample *sample)
{
    return &profile->locations.items[profile->stacks.items[sample->stack].location];
}

const struct hp_function *hp_sample_function(const struct hp_profile *profile,
                                             const struct hp_sample *sample)
{
    uint32_t frame = hp_sample_location(profile, sample)->first_frame;
    return &profile->functions.items[profile->frames.items[frame].function];
}

bool *hp_stacks_through(const struct hp_profile *profile, const bool *functions)
{
    bool *stacks = hp_alloc(profile->stacks.count, sizeof(*stacks));
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        const struct hp_stack_node *node = &profile->stacks.items[i];
        const struct hp_location *location = &profile->locations.items[node->location];
        stacks[i] = stacks[node->parent];
        for (uint32_t frame = 0; frame < location->frame_count; frame++)
            stacks[i] |= functions[profile->frames.items[location->first_frame + frame].function];
    }
    return stacks;
}

double *hp_stack_weights(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    double *weights = hp_alloc(profile->stacks.count, sizeof(*weights));
    HP_EACH (sample, profile->samples)
        if (hp_selection_has(selection, sample))
            weights[sample->stack] += sample->weight;
    for (size_t i = profile->stacks.count; i-- > HP_STACK_ROOTS;)
        weights[profile->stacks.items[i].parent] += weights[i];
    return weights;
}

static double missed_weight(const struct hp_event_totals *event)
{
    return event->lost_weight + event->kernel_unseen_weight + event->unsampled_weight;
}

double hp_selection_missed_weight(const struct hp_selection *selection)
{
    return selection->threads || selection->stacks
               ? 0
               : missed_weight(&selection->profile->events.items[selection->event]);
}

struct hp_account hp_selection_account(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_event_totals *event = &profile->events.items[selection->event];
    struct hp_account account = {
        .whole_weight = missed_weight(event),
        .seconds_per_weight = event->seconds_per_weight > 0 ? event->seconds_per_weight : NAN,
    };

    HP_AUTO_FREE bool *truncated = hp_alloc(profile->stacks.count, sizeof(*truncated));
    truncated[HP_STACK_TRUNCATED] = true;
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++)
        truncated[i] = truncated[profile->stacks.items[i].parent];

    HP_EACH (sample, profile->samples) {
        if (sample->event == selection->event)
            account.whole_weight += sample->weight;
        if (!hp_selection_has(selection, sample))
            continue;
        account.samples += sample->count;
        account.weight += sample->weight;
        account.truncated_weight += truncated[sample->stack] ? sample->weight : 0;
        account.unnamed_weight += hp_sample_function(profile, sample)->unnamed ? sample->weight : 0;
    }
    return account;
}
