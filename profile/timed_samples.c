#include "profile/timed_samples.h"

struct source {
    const hp_samples *rows;
    const struct hp_moments *moments;
    bool is_wait;
    uint32_t event; // of the rows that are wanted, unless they are waits
    double scale;   // to the selection's unit
};

static void add(hp_timed_samples *all, const struct hp_selection *selection, const bool *stacks,
                const struct source *source, struct hp_timed_sample timed)
{
    struct hp_sample *sample = &timed.sample;
    const struct hp_choice *choice = &selection->choice;
    if ((!source->is_wait && sample->event != source->event) || !(sample->count || sample->weight))
        return;
    if (choice->raw && sample->fell_on)
        sample->stack = sample->fell_on;
    if (source->scale != 1)
        sample->weight = llround(sample->weight * source->scale);
    timed.is_wait = source->is_wait;
    timed.is_selected =
        (!choice->threads || choice->threads[sample->thread]) && (!stacks || stacks[sample->stack]);
    HP_PUSH(*all, timed);
}

static void add_source(hp_timed_samples *all, const struct hp_selection *selection,
                       const bool *stacks, const struct source *source)
{
    struct hp_stretch stretch = selection->choice.stretch;
    int64_t tick_ns = source->moments->tick_ns;
    for (size_t i = 0; !tick_ns && i < source->rows->count; i++)
        add(all, selection, stacks, source,
            (struct hp_timed_sample){.sample = source->rows->items[i]});
    HP_EACH (moment, source->moments->rows) {
        double share = hp_moment_share(source->moments, moment, stretch);
        if (!(share > 0))
            continue;
        int64_t start_ns = moment->tick * tick_ns,
                end_ns = start_ns + (moment->more_ticks + 1LL) * tick_ns;
        struct hp_timed_sample timed = {
            source->rows->items[moment->sample], HP_MAX(start_ns, stretch.from_ns),
            .length_ns = hp_stretch_overlap_ns(stretch, start_ns, end_ns)};
        timed.sample.count = moment->count;
        timed.sample.weight = share < 1 ? (uint64_t)(moment->weight * share) : moment->weight;
        add(all, selection, stacks, source, timed);
    }
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct hp_timed_sample *a = left, *b = right;
    return a->sample.thread != b->sample.thread ? HP_ORDER(a->sample.thread, b->sample.thread)
           : a->start_ns != b->start_ns         ? HP_ORDER(a->start_ns, b->start_ns)
           : a->is_wait != b->is_wait           ? HP_ORDER(a->is_wait, b->is_wait)
                                                : HP_ORDER(a->sample.stack, b->sample.stack);
}

hp_timed_samples hp_timed_samples_of(const struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_waits *waits = selection->run->waits;
    const struct hp_choice *choice = &selection->choice;
    HP_AUTO_FREE bool *stacks =
        choice->through ? hp_stacks_through(profile, choice->through) : NULL;
    hp_timed_samples all = {0};
    struct source running = {&profile->samples, &profile->moments, false, choice->event, 1};
    if (choice->event == HP_CHOOSE_WALL) {
        running.event = 0;
        running.scale = profile->events.items[0].seconds_per_weight / waits->seconds_per_weight;
    }
    if (choice->event != HP_CHOOSE_WAIT)
        add_source(&all, selection, stacks, &running);
    if (hp_selection_has_waits(selection))
        add_source(&all, selection, stacks,
                   &(struct source){&waits->samples, &waits->moments, true, .scale = 1});
    HP_SORT(all, by_thread_and_time);
    return all;
}
