#include "profile/compare.h"

#include <math.h>

#include "base/stats.h"
#include "base/text.h"

// The total and the functions each get half of a 5% chance of a false alarm.
#define ALPHA 0.025
// Repeats close in time agree better than recordings made apart, so this much error is allowed for.
#define DRIFT 0.015

// The mean of a figure over repeats. Its variance is a known least part, and what the repeats show
// beyond that.
struct estimate {
    double mean, least_variance, excess_variance;
    size_t count;
};

struct side {
    const struct hp_selection *selection;
    const struct hp_profile *other;
    hp_repeats repeats; // as far as they are selected
    double unit;        // what a unit of weight is in one repeat
    double sample_size; // what one sample stands for there
    uint32_t *row_of;   // by function, plus one
    double *self;       // by row, then repeat
};

static void side_deinit(struct side *side)
{
    free(side->repeats.items);
    free(side->row_of);
    free(side->self);
}

// Even no samples at all leave room for about one.
static double counting_variance(const struct side *side, double mean)
{
    double size = side->sample_size / side->repeats.count;
    return size * fmax(mean, size);
}

static struct estimate estimate(struct hp_summary summary, double least_variance)
{
    double excess =
        summary.count < 2 ? 0 : fmax(summary.variance / summary.count - least_variance, 0);
    return (struct estimate){summary.mean, least_variance, excess, summary.count};
}

// With equal repeats Student's test holds, and it is much sharper than Welch's when they are few.
static double margin(struct estimate a, struct estimate b, double alpha)
{
    double least = a.least_variance + b.least_variance,
           excess = a.excess_variance + b.excess_variance;
    if (isnan(least))
        return NAN;
    double degrees_a = fmax(a.count - 1, 1), degrees_b = fmax(b.count - 1, 1);
    double degrees = a.count == b.count ? degrees_a + degrees_b
                                        : hp_welch_degrees(a.excess_variance, degrees_a,
                                                           b.excess_variance, degrees_b);
    return sqrt(least + excess) *
           hp_t_critical(alpha, hp_welch_degrees(least, INFINITY, excess, degrees));
}

static struct hp_change judge(struct estimate a, struct estimate b, double alpha,
                              double threshold_pct)
{
    struct hp_change change = {.a = a.mean, .b = b.mean, .margin = margin(a, b, alpha)};
    change.verdict = isnan(change.margin) ? HP_VERDICT_UNKNOWN : HP_UNCHANGED;
    double size = fabs(b.mean - a.mean);
    if (size > change.margin && 100 * size >= threshold_pct * a.mean)
        change.verdict = b.mean < a.mean ? HP_IMPROVED : HP_REGRESSED;
    return change;
}

static bool has_build(const struct hp_profile *profile, const char *build_id)
{
    HP_EACH (module, profile->modules)
        if (*build_id && hp_equal(module->build_id, build_id))
            return true;
    return false;
}

// Offsets in stripped code mean nothing in another build, so there it is compared as a whole.
static const char *matching_name(const struct side *side, const struct hp_function *function,
                                 struct hp_string_table *strings)
{
    const struct hp_module *module = &side->selection->profile->modules.items[function->module];
    if (!function->unnamed || *function->name == '[' || has_build(side->other, module->build_id))
        return hp_intern(strings, function->name);
    HP_AUTO_FREE char *name = hp_format(
        "[unnamed code in %s]", module->kind == HP_MODULE_PROGRAM ? "the program" : module->name);
    return hp_intern(strings, name);
}

// A wait counts for the user's function that made it.
static const struct hp_function *charged_function(const struct hp_profile *profile,
                                                  const struct hp_sample *sample)
{
    uint32_t frame = hp_stack_is_wait(profile, sample->stack)
                         ? hp_own_call_of(profile, sample->stack).own
                         : HP_NO_FRAME;
    return frame == HP_NO_FRAME ? hp_sample_function(profile, sample)
                                : &profile->functions.items[profile->frames.items[frame].function];
}

static void assign_rows(struct side *side, struct hp_run_comparison *comparison,
                        struct hp_map *rows)
{
    const struct hp_profile *profile = side->selection->profile;
    side->row_of = hp_alloc(profile->functions.count, sizeof(*side->row_of));
    HP_EACH (sample, side->selection->samples) {
        const struct hp_function *function = charged_function(profile, sample);
        uint32_t *row = &side->row_of[function - profile->functions.items];
        if (*row)
            continue;
        const struct hp_module *module = &profile->modules.items[function->module];
        const char *name = matching_name(side, function, &comparison->strings);
        bool in_kernel = module->kind == HP_MODULE_KERNEL;
        if (!(*row = hp_map_get(rows, hp_string_id(name), in_kernel))) {
            *row = HP_PUSH(comparison->functions, {.name = name}) + 1;
            hp_map_put(rows, hp_string_id(name), in_kernel, *row);
        }
        comparison->functions.items[*row - 1].module =
            hp_intern(&comparison->strings, module->name);
    }
}

// Only the whole of the first event is known for each repeat. Else what no sample holds is shared
// out evenly.
static hp_repeats select_repeats(const struct hp_selection *selection)
{
    const struct hp_choice *choice = &selection->choice;
    size_t count = hp_run_repeat_count(selection->run);
    hp_repeats repeats = {0};
    for (uint32_t i = 0, first_thread = 0; i < count; i++) {
        struct hp_repeat repeat = hp_run_repeat(selection->run, i);
        repeat.wall_seconds = hp_stretch_seconds(choice->stretch, repeat.wall_seconds);
        if (choice->event || choice->threads || !hp_stretch_is_whole(choice->stretch)) {
            repeat.weight = selection->account.missed_weight / count;
            HP_EACH (sample, selection->samples)
                if (sample->thread >= first_thread && sample->thread < repeat.thread_end)
                    repeat.weight += sample->weight;
        }
        first_thread = repeat.thread_end;
        HP_PUSH(repeats, repeat);
    }
    return repeats;
}

static void add_up(struct side *side, size_t rows, bool in_seconds)
{
    const struct hp_profile *profile = side->selection->profile;
    size_t count = side->repeats.count;
    side->unit = in_seconds ? side->selection->event->seconds_per_weight * count : 1;
    side->self = hp_alloc(rows * count, sizeof(*side->self));
    double samples = 0, amount = 0;
    HP_EACH (sample, side->selection->samples) {

        size_t repeat = 0,
               row = side->row_of[charged_function(profile, sample) - profile->functions.items] - 1;
        while (repeat + 1 < count && sample->thread >= side->repeats.items[repeat].thread_end)
            repeat++;
        side->self[row * count + repeat] += sample->weight * side->unit;
        samples += sample->count;
        amount += sample->weight * side->unit;
    }
    side->sample_size = samples ? amount / samples
                        : in_seconds && side->selection->run->rate_hz
                            ? 1.0 / side->selection->run->rate_hz
                            : NAN;
    // Waits are timed, not counted, so one long wait is no coarser than many short ones.
    if (hp_selection_has_waits(side->selection))
        side->sample_size =
            1.0 / (side->selection->run->rate_hz ? side->selection->run->rate_hz : 1000);
}

static struct estimate estimate_total(const struct side *side)
{
    HP_AUTO_VEC HP_VEC(double) values = {0};
    HP_EACH (repeat, side->repeats)
        HP_PUSH(values, repeat->weight * side->unit);
    struct hp_summary total = hp_summarise(values.items, values.count);
    double counting = counting_variance(side, total.mean);
    return estimate(total, total.count < 2 ? counting : fmin(counting, pow(DRIFT * total.mean, 2)));
}

static struct estimate estimate_wall(const struct side *side)
{
    HP_AUTO_VEC HP_VEC(double) values = {0};
    HP_EACH (repeat, side->repeats)
        HP_PUSH(values, repeat->wall_seconds);
    struct hp_summary wall = hp_summarise(values.items, values.count);
    return estimate(wall, wall.count < 2 ? NAN : pow(DRIFT * wall.mean, 2));
}

static struct estimate estimate_row(const struct side *side, size_t row)
{
    struct hp_summary self =
        hp_summarise(side->self + row * side->repeats.count, side->repeats.count);
    return estimate(self, counting_variance(side, self.mean));
}

static int largest_change_first(const void *left, const void *right)
{
    const struct hp_function_change *a = left, *b = right;
    double first = fabs(a->self.b - a->self.a), second = fabs(b->self.b - b->self.a);
    return first != second ? HP_ORDER(second, first) : strcmp(a->name, b->name);
}

static void judge_functions(const struct side *a, const struct side *b, double threshold_pct,
                            struct hp_run_comparison *comparison)
{
    double least = threshold_pct / 100 * fmax(comparison->total.a, comparison->total.b);
    HP_AUTO_VEC hp_index_vec rows = {0};
    for (size_t row = 0; row < comparison->functions.count; row++)
        if (fmax(estimate_row(a, row).mean, estimate_row(b, row).mean) >= least)
            HP_PUSH(rows, row);
    for (size_t i = 0; i < rows.count; i++) {
        struct hp_function_change *function = &comparison->functions.items[i];
        *function = comparison->functions.items[rows.items[i]];
        function->self = judge(estimate_row(a, rows.items[i]), estimate_row(b, rows.items[i]),
                               ALPHA / rows.count, threshold_pct);
    }
    comparison->functions.count = rows.count;
    HP_SORT(comparison->functions, largest_change_first);
}

struct hp_error *hp_runs_compare(const struct hp_selection *a, const struct hp_selection *b,
                                 double threshold_pct, struct hp_run_comparison *out)
{
    const struct hp_event_totals *event_a = a->event, *event_b = b->event;
    *out = (struct hp_run_comparison){.in_seconds = event_a->seconds_per_weight > 0 &&
                                                    event_b->seconds_per_weight > 0};
    if (!out->in_seconds && (!hp_equal(event_a->name, event_b->name) ||
                             event_a->seconds_per_weight != event_b->seconds_per_weight))
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED,
                            "the runs sampled '%s' and '%s', which have no common unit",
                            event_a->name, event_b->name),
            "record both with the same {event}");

    HP_SCOPED(side_deinit)
    struct side before = {a, b->profile, .repeats = select_repeats(a)};
    HP_SCOPED(side_deinit) struct side after = {b, a->profile, .repeats = select_repeats(b)};
    HP_SCOPED(hp_map_deinit) struct hp_map rows = {0};
    assign_rows(&before, out, &rows);
    assign_rows(&after, out, &rows);
    add_up(&before, out->functions.count, out->in_seconds);
    add_up(&after, out->functions.count, out->in_seconds);

    out->repeats_a = before.repeats.count;
    out->repeats_b = after.repeats.count;
    out->total = judge(estimate_total(&before), estimate_total(&after), ALPHA, threshold_pct);
    out->wall = judge(estimate_wall(&before), estimate_wall(&after), ALPHA, threshold_pct);
    judge_functions(&before, &after, threshold_pct, out);
    return NULL;
}

void hp_run_comparison_deinit(struct hp_run_comparison *comparison)
{
    free(comparison->functions.items);
    hp_string_table_deinit(&comparison->strings);
}
