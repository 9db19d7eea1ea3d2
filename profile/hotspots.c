#include "profile/hotspots.h"

#include "profile/own_code.h"

struct tally {
    const struct hp_profile *profile;
    struct hp_hotspot *by_function;
    struct scratch {
        const struct hp_sample *counted; // the last sample added to the function's total
        uint64_t line_score;
    } * scratch;
    struct hp_map self_lines, callers;
    uint64_t *call_weight;               // by frame
    const struct hp_own_call *own_calls; // by stack
};

static void offer_line(struct tally *tally, const struct hp_frame *frame, uint64_t score)
{
    if (!frame->line || score <= tally->scratch[frame->function].line_score)
        return;
    tally->scratch[frame->function].line_score = score;
    tally->by_function[frame->function].hot_file = frame->file;
    tally->by_function[frame->function].hot_line = frame->line;
}

static void add_sample(struct tally *tally, const struct hp_sample *sample,
                       const hp_index_vec *stack)
{
    const struct hp_frame *frames = tally->profile->frames.items, *leaf = &frames[stack->items[0]];
    struct hp_hotspot *hot = &tally->by_function[leaf->function];
    hot->self_samples += sample->count;
    hot->self_weight += sample->weight;
    uint64_t line = hp_pair(hp_string_id(leaf->file), leaf->line);
    offer_line(tally, leaf,
               hp_weights_add(&tally->self_lines, leaf->function, line, sample->weight));

    struct hp_own_call call = tally->own_calls[sample->stack];
    if (call.call != HP_NO_FRAME) {
        uint32_t caller = frames[call.own].function;
        double weight = hp_weights_add(&tally->callers, leaf->function, caller, sample->weight);
        if (weight > hot->own_caller_weight) {
            hot->own_caller = caller;
            hot->own_caller_weight = weight;
        }
    }
    HP_EACH (frame, *stack) {
        uint32_t function = frames[*frame].function;
        struct scratch *scratch = &tally->scratch[function];
        if (scratch->counted == sample)
            continue;
        scratch->counted = sample;
        tally->by_function[function].total_samples += sample->count;
        tally->by_function[function].total_weight += sample->weight;
        tally->call_weight[*frame] += sample->weight;
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct hp_hotspot *a = left, *b = right;
    if (a->self_weight != b->self_weight)
        return HP_ORDER(b->self_weight, a->self_weight);
    if (a->total_weight != b->total_weight)
        return HP_ORDER(b->total_weight, a->total_weight);
    return HP_ORDER(a->function, b->function);
}

hp_hotspots hp_hotspots_compute(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    size_t count = profile->functions.count;
    HP_AUTO_FREE struct scratch *scratch = hp_alloc(count, sizeof(*scratch));
    HP_AUTO_FREE uint64_t *call_weight = hp_alloc(profile->frames.count, sizeof(*call_weight));
    HP_AUTO_FREE struct hp_own_call *own_calls = hp_own_calls(profile);
    hp_hotspots hotspots = {hp_alloc(count, sizeof(struct hp_hotspot)), 0, count};
    struct tally tally = {.profile = profile,
                          .by_function = hotspots.items,
                          .scratch = scratch,
                          .call_weight = call_weight,
                          .own_calls = own_calls};
    for (uint32_t i = 0; i < count; i++) {
        const struct hp_function *function = &profile->functions.items[i];
        hotspots.items[i] = (struct hp_hotspot){.function = i,
                                                .hot_file = function->file,
                                                .hot_line = function->line,
                                                .own_caller = HP_NO_FUNCTION};
    }

    HP_AUTO_VEC hp_index_vec stack = {0};
    HP_EACH (sample, selection->samples) {
        hp_profile_expand(profile, sample->stack, &stack);
        add_sample(&tally, sample, &stack);
    }
    for (size_t i = 0; i < profile->frames.count; i++)
        if (!hotspots.items[profile->frames.items[i].function].self_samples)
            offer_line(&tally, &profile->frames.items[i], call_weight[i]);
    hp_map_deinit(&tally.self_lines);
    hp_map_deinit(&tally.callers);

    for (size_t i = 0; i < count; i++)
        if (hotspots.items[i].total_samples)
            hotspots.items[hotspots.count++] = hotspots.items[i];
    HP_SORT(hotspots, hottest_first);
    return hotspots;
}

static int heaviest_module_first(const void *left, const void *right)
{
    const struct hp_module_share *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->module, b->module);
}

hp_module_shares hp_module_shares_compute(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    hp_module_shares shares = {0};
    HP_RESERVE(shares, profile->modules.count);
    HP_SCOPED(hp_map_deinit) struct hp_map rows = {0};
    HP_EACH (sample, selection->samples) {
        uint32_t module = hp_sample_location(profile, sample)->module;
        uint32_t path = hp_string_id(profile->modules.items[module].path);
        uint64_t row = HP_FIND_OR_PUSH(&rows, path, 0, shares, {.module = module});
        struct hp_module_share *share = &shares.items[row];
        share->samples += sample->count;
        share->weight += sample->weight;
        if (hp_sample_function(profile, sample)->unnamed) {
            share->unnamed_weight += sample->weight;
            share->module = module; // its gap explains the row
        }
    }
    HP_SORT(shares, heaviest_module_first);
    return shares;
}

static int busiest_first(const void *left, const void *right)
{
    const struct hp_thread_share *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->thread, b->thread);
}

hp_thread_shares hp_thread_shares_compute(const struct hp_selection *selection, bool by_process)
{
    hp_thread_shares shares = {0};
    HP_SCOPED(hp_map_deinit) struct hp_map rows = {0};
    HP_EACH (sample, selection->samples) {
        const struct hp_thread *thread = &selection->profile->threads.items[sample->thread];
        // Ids differ from repeat to repeat, and names do not.
        uint64_t key = selection->run->repeats.count > 1
                           ? hp_pair(hp_string_id(thread->process_name),
                                     by_process ? 0 : hp_string_id(thread->name))
                       : by_process ? thread->pid
                                    : sample->thread,
                 row = HP_FIND_OR_PUSH(&rows, key, 0, shares, {.thread = thread});
        shares.items[row].samples += sample->count;
        shares.items[row].weight += sample->weight;
    }
    HP_SORT(shares, busiest_first);
    return shares;
}
