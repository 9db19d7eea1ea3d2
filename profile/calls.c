#include "profile/calls.h"

#include "profile/call_tree.h"

// The edges in one direction.
struct side {
    hp_call_edges *edges;
    struct hp_map by_function, last_sample, site_weights;
};

static void side_deinit(struct side *side)
{
    hp_map_deinit(&side->by_function);
    hp_map_deinit(&side->last_sample);
    hp_map_deinit(&side->site_weights);
}

static void add_edge(struct side *side, const struct hp_sample *sample, uint32_t function,
                     const struct hp_frame *site)
{
    if (hp_map_get(&side->last_sample, function, 0) == (uintptr_t)sample)
        return;
    hp_map_put(&side->last_sample, function, 0, (uintptr_t)sample);
    uint64_t index =
        HP_FIND_OR_PUSH(&side->by_function, function, 0, *side->edges, {.function = function});
    struct hp_call_edge *edge = &side->edges->items[index];
    edge->weight += sample->weight;
    if (!site)
        return;
    double weight = hp_weights_add(&side->site_weights, function,
                                   hp_pair(hp_string_id(site->file), site->line), sample->weight);
    if (weight > edge->site_weight) {
        edge->site = site;
        edge->site_weight = weight;
    }
}

static int heaviest_first(const void *left, const void *right)
{
    const struct hp_call_edge *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight)
                                  : HP_ORDER(a->function, b->function);
}

struct hp_calls hp_calls_compute(const struct hp_selection *selection, const bool *functions)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_frame *frames = profile->frames.items;
    struct hp_calls calls = {0};
    HP_SCOPED(side_deinit) struct side callers = {.edges = &calls.callers};
    HP_SCOPED(side_deinit) struct side callees = {.edges = &calls.callees};
    HP_AUTO_FREE bool *through = hp_stacks_through(profile, functions);
    HP_AUTO_VEC hp_index_vec stack = {0};
    HP_EACH (sample, selection->samples) {
        if (!through[sample->stack])
            continue;
        bool truncated = hp_profile_expand(profile, sample->stack, &stack);
        calls.total_samples += sample->count;
        calls.total_weight += sample->weight;
        for (size_t i = 0, seen = 0; i < stack.count; i++) {
            const struct hp_frame *frame = &frames[stack.items[i]];
            const struct hp_frame *caller =
                i + 1 < stack.count ? &frames[stack.items[i + 1]] : NULL;
            if (!functions[frame->function])
                continue;
            calls.recursive |= seen++ > 0;
            if (i == 0) {
                calls.self_samples += sample->count;
                calls.self_weight += sample->weight;
            } else if (!functions[frames[stack.items[i - 1]].function]) {
                add_edge(&callees, sample, frames[stack.items[i - 1]].function, frame);
            }
            if (caller ? !functions[caller->function] : truncated)
                add_edge(&callers, sample, caller ? caller->function : HP_CALL_TRUNCATED, caller);
        }
    }
    HP_SORT(calls.callers, heaviest_first);
    HP_SORT(calls.callees, heaviest_first);
    return calls;
}

void hp_calls_deinit(struct hp_calls *calls)
{
    free(calls->callers.items);
    free(calls->callees.items);
}
