#include "profile/selection.h"

#include "base/text.h"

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
    HP_EACH (sample, selection->samples)
        weights[sample->stack] += sample->weight;
    for (size_t i = profile->stacks.count; i-- > HP_STACK_ROOTS;)
        weights[profile->stacks.items[i].parent] += weights[i];
    return weights;
}

// A copy of the rows, each with what it has in the stretch.
static hp_samples samples_within(const hp_samples *samples, const struct hp_moments *moments,
                                 struct hp_stretch stretch)
{
    size_t count = samples->count;
    hp_samples rows = {hp_memdup(samples->items, count * sizeof(struct hp_sample)), count, count};
    if (hp_stretch_is_whole(stretch))
        return rows;
    HP_EACH (row, rows)
        row->count = row->weight = 0;
    HP_EACH (moment, moments->rows) {
        double share = hp_moment_share(moments, moment, stretch);
        rows.items[moment->sample].count += share > 0 ? moment->count : 0;
        rows.items[moment->sample].weight +=
            share < 1 ? (uint64_t)(moment->weight * share) : moment->weight;
    }
    return rows;
}

// The time for which the first repeat's threads ran in the stretch, beyond what `rows` hold of it.
static double unexplained_seconds(const struct hp_selection *selection, const hp_samples *rows,
                                  struct hp_stretch stretch)
{
    const struct hp_run *run = selection->run;
    HP_AUTO(hp_utilisation)
    struct hp_utilisation *part = hp_utilisation_within(run->utilisation, stretch);
    double weight = 0;
    uint32_t thread_end = hp_run_thread_end(run, 0);
    HP_EACH (row, *rows)
        weight +=
            &run->profile->events.items[row->event] == selection->event && row->thread < thread_end
                ? row->weight
                : 0;
    return hp_utilisation_run_seconds(part) -
           weight * selection->event->seconds_per_weight * hp_run_repeat_count(run);
}

// What no sample holds has no time of its own, but it was spent when threads ran unsampled.
static double missed_share(const struct hp_selection *selection, const hp_samples *rows,
                           double missed_weight)
{
    const struct hp_run *run = selection->run;
    if (hp_stretch_is_whole(selection->choice.stretch) || missed_weight == 0)
        return 1;
    if (!run->utilisation || !(selection->event->seconds_per_weight > 0))
        return NAN;
    double whole =
        fmax(unexplained_seconds(selection, &run->profile->samples, (struct hp_stretch){0}),
             missed_weight * selection->event->seconds_per_weight);
    return fmin(fmax(unexplained_seconds(selection, rows, selection->choice.stretch) / whole, 0),
                1);
}

// Kish's effective sample size over the count. The light samples with which the kernel finds a
// period for a rate add next to nothing.
static double evenness(const struct hp_selection *selection)
{
    double count = 0, weight = 0, squares = selection->event->squared_weights;
    HP_EACH (sample, selection->profile->samples) {
        count += sample->event == selection->choice.event ? sample->count : 0;
        weight += sample->event == selection->choice.event ? sample->weight : 0;
    }
    double ratio = squares > 0 && weight > 0 ? weight * weight / (count * squares) : 1;
    return ratio < 1 - 1e-6 ? ratio : 1;
}

static void add_up(struct hp_selection *selection)
{
    const struct hp_profile *profile = selection->profile;
    HP_AUTO_FREE bool *truncated = hp_alloc(profile->stacks.count, sizeof(*truncated));
    truncated[HP_STACK_TRUNCATED] = true;
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++)
        truncated[i] = truncated[profile->stacks.items[i].parent];
    struct hp_account *account = &selection->account;
    HP_EACH (sample, selection->samples) {
        account->samples += sample->count;
        account->weight += sample->weight;
        account->truncated_weight += truncated[sample->stack] ? sample->weight : 0;
        account->unnamed_weight +=
            hp_sample_function(profile, sample)->unnamed ? sample->weight : 0;
    }
    account->effective_samples = account->samples * evenness(selection);
}

// Leaves what no sample holds as the account's whole.
static void take_event(struct hp_selection *selection, uint32_t index)
{
    const struct hp_profile *profile = selection->profile;
    const struct hp_event_totals *event = selection->event = &profile->events.items[index];
    selection->samples =
        samples_within(&profile->samples, &profile->moments, selection->choice.stretch);
    HP_KEEP(sample, selection->samples, sample->event == index);
    double missed = event->lost_weight + event->kernel_unseen_weight + event->unsampled_weight;
    selection->account.missed_share = missed_share(selection, &selection->samples, missed);
    selection->account.whole_weight = missed * fmax(selection->account.missed_share, 0);
}

// What it holds already is brought to the unit of waits.
static void take_waits(struct hp_selection *selection)
{
    const struct hp_waits *waits = selection->run->waits;
    struct hp_event_totals running =
        selection->event ? *selection->event : (struct hp_event_totals){0};
    double scale = running.seconds_per_weight / waits->seconds_per_weight;
    selection->event = selection->own_event = HP_NEW(struct hp_event_totals);
    *selection->own_event =
        (struct hp_event_totals){selection->choice.event == HP_CHOOSE_WAIT ? "wait" : "wall",
                                 waits->seconds_per_weight,
                                 running.lost_samples,
                                 running.lost_weight * scale,
                                 running.kernel_unseen_weight * scale,
                                 running.unsampled_weight * scale,
                                 running.too_deep_weight * scale,
                                 .unwatched_weight = running.unwatched_weight * scale,
                                 .throttled_weight = running.throttled_weight * scale,
                                 .outrun_weight = running.outrun_weight * scale};
    selection->account.whole_weight *= scale;
    HP_EACH (sample, selection->samples)
        sample->weight = llround(sample->weight * scale);
    HP_AUTO_VEC hp_samples rows =
        samples_within(&waits->samples, &waits->moments, selection->choice.stretch);
    HP_EACH (row, rows)
        HP_PUSH(selection->samples, *row);
}

const char *hp_selection_time_name(const struct hp_selection *selection)
{
    return selection->choice.event == HP_CHOOSE_WAIT   ? "waiting"
           : selection->choice.event == HP_CHOOSE_WALL ? "thread time"
                                                       : "CPU time";
}

struct hp_selection hp_select(const struct hp_run *run, struct hp_choice choice)
{
    const struct hp_profile *profile = run->profile;
    struct hp_selection selection = {run, profile, .choice = choice};
    if (choice.event == HP_CHOOSE_WAIT)
        selection.account.missed_share = 1;
    else
        take_event(&selection, choice.event == HP_CHOOSE_WALL ? 0 : choice.event);
    if (hp_selection_has_waits(&selection))
        take_waits(&selection);
    struct hp_account *account = &selection.account;
    account->missed_weight = choice.threads || choice.through ? 0 : account->whole_weight;
    account->seconds_per_weight =
        selection.event->seconds_per_weight > 0 ? selection.event->seconds_per_weight : NAN;

    HP_AUTO_FREE bool *stacks = choice.through ? hp_stacks_through(profile, choice.through) : NULL;
    HP_EACH (sample, selection.samples) {
        account->whole_weight += sample->weight;
        if (choice.raw && sample->fell_on)
            sample->stack = sample->fell_on;
    }
    HP_KEEP(sample, selection.samples,
            (sample->count || sample->weight) &&
                (!choice.threads || choice.threads[sample->thread]) &&
                (!stacks || stacks[sample->stack]));
    add_up(&selection);
    return selection;
}

struct hp_selection hp_select_through(const struct hp_selection *selection, const bool *functions)
{
    struct hp_choice choice = selection->choice;
    choice.through = functions;
    return hp_select(selection->run, choice);
}

struct hp_selection hp_select_benchmark(const struct hp_run *run,
                                        const struct hp_bench_result *benchmark)
{
    const struct hp_profile *profile = run->profile;
    HP_AUTO_FREE bool *threads = hp_alloc(profile->threads.count, sizeof(*threads));
    for (size_t i = 0; i < profile->threads.count; i++)
        threads[i] = hp_equal(profile->threads.items[i].name, benchmark->name);
    struct hp_selection selection = hp_select(run, (struct hp_choice){.threads = threads});
    selection.choice.threads = NULL;
    // Samples may fall short of the loop's time by chance alone.
    struct hp_account *account = &selection.account;
    double missing_ns = benchmark->loop_cpu_seconds * 1e9 - account->weight;
    account->missed_weight =
        missing_ns > 3 * sqrt(account->samples + 1.0) * 1e9 / run->rate_hz ? missing_ns : 0;
    account->whole_weight = account->weight + account->missed_weight;
    return selection;
}

void hp_selection_deinit(struct hp_selection *selection)
{
    free(selection->samples.items);
    free(selection->own_event);
}

double hp_selection_cpu_seconds(const struct hp_selection *selection)
{
    if (hp_stretch_is_whole(selection->choice.stretch))
        return selection->run->cpu_seconds;
    if (!hp_selection_has_waits(selection))
        return selection->account.whole_weight * selection->account.seconds_per_weight;
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection running =
        hp_select(selection->run, (struct hp_choice){.stretch = selection->choice.stretch});
    return hp_selection_cpu_seconds(&running);
}

double hp_selection_wall_seconds(const struct hp_selection *selection)
{
    const struct hp_run *run = selection->run;
    if (hp_stretch_is_whole(selection->choice.stretch))
        return run->wall_seconds;
    double sum = 0;
    for (size_t i = 0; i < hp_run_repeat_count(run); i++)
        sum += hp_stretch_seconds(selection->choice.stretch, hp_run_repeat(run, i).wall_seconds);
    return sum / hp_run_repeat_count(run);
}
