#include "profile/compare.h"

#include <math.h>

#include "base/paired.h"
#include "base/stats.h"
#include "base/text.h"
#include "profile/own_code.h"

// Repeats close in time agree better than recordings made apart, so this much error is allowed for.
#define DRIFT 0.015

// The mean of a figure over repeats. Its variance is a known least part, and what the repeats show
// beyond that.
struct estimate {
    double mean, least_variance, excess_variance;
    size_t count;
    const double *values; // by repeat
};

struct side {
    const struct hp_selection *selection;
    const struct hp_profile *other;
    hp_repeats repeats;             // as far as they are selected
    double unit;                    // what a unit of weight is in one repeat
    double sample_size;             // what one sample stands for there
    uint32_t *row_of;               // by function, plus one
    struct hp_own_call *own_calls;  // by stack
    double *self, *charged;         // by row, then repeat
    double *totals, *walls, *peaks; // by repeat
};

static void side_deinit(struct side *side)
{
    free(side->repeats.items);
    free(side->row_of);
    free(side->own_calls);
    free(side->self);
    free(side->charged);
    free(side->totals);
    free(side->walls);
    free(side->peaks);
}

// Even no samples at all leave room for about one.
static double counting_variance(const struct side *side, double mean)
{
    double size = side->sample_size / side->repeats.count;
    return size * fmax(mean, size);
}

static struct estimate estimate(const double *values, size_t count, double least_variance)
{
    struct hp_summary summary = hp_summarise(values, count);
    double excess = count < 2 ? 0 : fmax(summary.variance / count - least_variance, 0);
    return (struct estimate){summary.mean, least_variance, excess, count, values};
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

struct rules {
    double alpha, threshold_pct;
    bool paired;
    double least_paired_variance;
    double drift; // a share of the figure
};

static struct hp_change judge(struct estimate a, struct estimate b, struct rules rules)
{
    // Pairs show their own counting error, which is less than chance where sampling is regular.
    double error = rules.paired ? hp_paired_margin(a.values, b.values, a.count,
                                                   rules.least_paired_variance, rules.alpha)
                                : margin(a, b, rules.alpha);
    struct hp_change change = {.a = a.mean, .b = b.mean, .margin = error + rules.drift * a.mean};
    change.verdict = isnan(change.margin) ? HP_VERDICT_UNKNOWN : HP_UNCHANGED;
    double size = fabs(b.mean - a.mean);
    if (size > change.margin && 100 * size >= rules.threshold_pct * a.mean)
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
static void assign_row(struct side *side, const struct hp_function *function,
                       struct hp_run_comparison *comparison, struct hp_map *rows)
{
    const struct hp_profile *profile = side->selection->profile;
    uint32_t *row = &side->row_of[function - profile->functions.items];
    if (*row)
        return;
    const struct hp_module *module = &profile->modules.items[function->module];
    const char *name = matching_name(side, function, &comparison->strings);
    *row = HP_FIND_OR_PUSH(rows, hp_string_id(name), module->kind == HP_MODULE_KERNEL,
                           comparison->functions, {.name = name}) +
           1;
    comparison->functions.items[*row - 1].is_own |= function->is_own;
    comparison->functions.items[*row - 1].module = hp_intern(&comparison->strings, module->name);
}

// NULL if the sample is under none of the user's functions.
static const struct hp_function *own_function(const struct side *side,
                                              const struct hp_sample *sample)
{
    const struct hp_profile *profile = side->selection->profile;
    uint32_t frame = side->own_calls[sample->stack].own;
    return frame == HP_NO_FRAME ? NULL
                                : &profile->functions.items[profile->frames.items[frame].function];
}

static void assign_rows(struct side *side, struct hp_run_comparison *comparison,
                        struct hp_map *rows)
{
    const struct hp_profile *profile = side->selection->profile;
    side->row_of = hp_alloc(profile->functions.count, sizeof(*side->row_of));
    side->own_calls = hp_own_calls(profile);
    HP_EACH (sample, side->selection->samples) {
        assign_row(side, charged_function(profile, sample), comparison, rows);
        if (own_function(side, sample))
            assign_row(side, own_function(side, sample), comparison, rows);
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

static void add_up(struct side *side, size_t rows, bool in_seconds, bool paired)
{
    const struct hp_profile *profile = side->selection->profile;
    size_t count = side->repeats.count;
    side->unit = in_seconds ? side->selection->event->seconds_per_weight * count : 1;
    side->self = hp_alloc(rows * count, sizeof(*side->self));
    side->charged = hp_alloc(rows * count, sizeof(*side->charged));
    side->totals = hp_alloc(count, sizeof(*side->totals));
    side->walls = hp_alloc(count, sizeof(*side->walls));
    side->peaks = hp_alloc(count, sizeof(*side->peaks));
    const struct hp_choice *choice = &side->selection->choice;
    bool is_all_cpu_time =
        in_seconds && !choice->event && !choice->threads && hp_stretch_is_whole(choice->stretch);
    for (size_t i = 0; i < count; i++) {
        const struct hp_repeat *repeat = &side->repeats.items[i];
        side->totals[i] =
            paired && is_all_cpu_time ? repeat->cpu_seconds : repeat->weight * side->unit;
        side->walls[i] = repeat->wall_seconds;
        side->peaks[i] = repeat->peak_bytes > 0 ? repeat->peak_bytes : NAN;
    }
    double samples = side->selection->account.effective_samples, amount = 0;
    HP_EACH (sample, side->selection->samples) {

        size_t repeat = 0,
               row = side->row_of[charged_function(profile, sample) - profile->functions.items] - 1;
        while (repeat + 1 < count && sample->thread >= side->repeats.items[repeat].thread_end)
            repeat++;
        side->self[row * count + repeat] += sample->weight * side->unit;
        const struct hp_function *own = own_function(side, sample);
        if (own)
            side->charged[(side->row_of[own - profile->functions.items] - 1) * count + repeat] +=
                sample->weight * side->unit;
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
    size_t count = side->repeats.count;
    double mean = hp_summarise(side->totals, count).mean, counting = counting_variance(side, mean);
    return estimate(side->totals, count,
                    count < 2 ? counting : fmin(counting, pow(DRIFT * mean, 2)));
}

// Of a figure that has no counting error.
static struct estimate estimate_exact(const struct side *side, const double *values)
{
    size_t count = side->repeats.count;
    return estimate(values, count,
                    count < 2 ? NAN : pow(DRIFT * hp_summarise(values, count).mean, 2));
}

struct speed {
    double reference_seconds, stolen_share, preempted_share;
};

static struct speed speed_of(const struct side *side)
{
    struct speed speed = {0};
    double count = side->repeats.count;
    HP_EACH (repeat, side->selection->run->repeats) {
        speed.reference_seconds += repeat->reference_seconds / count;
        speed.stolen_share +=
            repeat->stolen_seconds / fmax(repeat->wall_seconds, repeat->cpu_seconds) / count;
        speed.preempted_share +=
            repeat->preempted_seconds /
            (repeat->preempted_seconds +
             fmax(repeat->wall_seconds - repeat->preempted_seconds, repeat->cpu_seconds)) /
            count;
    }
    return speed;
}

// Only a difference of the machine that points the way of the change can explain it.
static double drift_towards(double change, double difference)
{
    return change * difference > 0 ? fabs(difference) : 0;
}
static struct estimate estimate_of(const struct side *side, const double *table, size_t row)
{
    size_t count = side->repeats.count;
    const double *values = table + row * count;
    return estimate(values, count, counting_variance(side, hp_summarise(values, count).mean));
}

static struct estimate estimate_row(const struct side *side, size_t row)
{
    return estimate_of(side, side->self, row);
}

static int largest_change_first(const void *left, const void *right)
{
    const struct hp_function_change *a = left, *b = right;
    double first = fabs(a->self.b - a->self.a), second = fabs(b->self.b - b->self.a);
    if (a->is_own != b->is_own)
        return HP_ORDER(b->is_own, a->is_own);
    return first != second ? HP_ORDER(second, first) : strcmp(a->name, b->name);
}
static struct hp_change judge_function(struct estimate before, struct estimate after,
                                       struct rules rules)
{
    rules.least_paired_variance = (before.least_variance + after.least_variance) / 4;
    return judge(before, after, rules);
}

// A function that calls next to nothing of others' is one test, though it is in both lists.
static void judge_functions(const struct side *a, const struct side *b, struct rules rules,
                            struct hp_run_comparison *comparison)
{
    static const double nearly_all = 0.95;
    double least = fmax(rules.threshold_pct, rules.paired ? 1 : 0) / 100 *
                   fmax(comparison->total.a, comparison->total.b);
    HP_AUTO_VEC hp_function_changes all = comparison->functions;
    comparison->functions = (hp_function_changes){0};
    HP_AUTO_VEC hp_index_vec rows = {0}, own_rows = {0};
    size_t tests = 0;
    for (size_t row = 0; row < all.count; row++) {
        double self = fmax(estimate_row(a, row).mean, estimate_row(b, row).mean),
               charged =
                   fmax(estimate_of(a, a->charged, row).mean, estimate_of(b, b->charged, row).mean);
        if (self >= least && self > 0)
            HP_PUSH(rows, row);
        if (charged >= least && charged > 0)
            HP_PUSH(own_rows, row);
        tests += charged >= least && self < nearly_all * charged;
    }
    rules.alpha /= HP_MAX(rows.count + tests, 1);
    HP_EACH (row, rows) {
        all.items[*row].self = judge_function(estimate_row(a, *row), estimate_row(b, *row), rules);
        HP_PUSH(comparison->functions, all.items[*row]);
    }
    HP_EACH (row, own_rows) {
        all.items[*row].self = judge_function(estimate_of(a, a->charged, *row),
                                              estimate_of(b, b->charged, *row), rules);
        HP_PUSH(comparison->own_code, all.items[*row]);
    }
    HP_SORT(comparison->functions, largest_change_first);
    HP_SORT(comparison->own_code, largest_change_first);
}

// Drift moves all of a program's large functions, though not alike: one that stayed put bounds it.
static double bound_drift(const struct side *a, const struct side *b, size_t rows, double slower)
{
    static const double large_share = 0.2, most_unevenness = 2;
    double least = large_share * estimate_total(a).mean, bound = fabs(slower);
    for (size_t row = 0; row < rows; row++) {
        double before = estimate_row(a, row).mean;
        if (before > 0 && before >= least)
            bound = fmin(bound, most_unevenness *
                                    drift_towards(slower, estimate_row(b, row).mean / before - 1));
    }
    return copysign(bound, slower);
}

static void judge_all(const struct side *a, const struct side *b, struct rules rules,
                      struct hp_run_comparison *out)
{
    out->memory = judge(estimate_exact(a, a->peaks), estimate_exact(b, b->peaks), rules);
    struct hp_change steady = judge(estimate_total(a), estimate_total(b), rules);
    struct speed before = speed_of(a), after = speed_of(b);
    bool knows_speed = !rules.paired && out->in_seconds && before.reference_seconds > 0 &&
                       after.reference_seconds > 0;
    double slower = knows_speed ? after.reference_seconds / before.reference_seconds - 1 : 0;
    slower = bound_drift(a, b, out->functions.count, slower);
    rules.drift = out->drift = drift_towards(steady.b - steady.a, slower);
    out->total = judge(estimate_total(a), estimate_total(b), rules);
    out->drift_explains = steady.verdict != out->total.verdict;
    judge_functions(a, b, rules, out);

    struct estimate wall_a = estimate_exact(a, a->walls), wall_b = estimate_exact(b, b->walls);
    double kept_from_running = (1 - fmin(before.stolen_share + before.preempted_share, 0.9)) /
                               (1 - fmin(after.stolen_share + after.preempted_share, 0.9));
    rules.drift =
        knows_speed ? drift_towards(wall_b.mean - wall_a.mean, (1 + slower) * kept_from_running - 1)
                    : 0;
    out->wall = out->pairing == HP_TOGETHER ? (struct hp_change){NAN, NAN, NAN, HP_VERDICT_UNKNOWN}
                                            : judge(wall_a, wall_b, rules);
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
    out->pairing = hp_runs_pairing(a->run, b->run);
    bool paired = out->pairing != HP_SEPARATE;
    add_up(&before, out->functions.count, out->in_seconds, paired);
    add_up(&after, out->functions.count, out->in_seconds, paired);

    out->repeats_a = before.repeats.count;
    out->repeats_b = after.repeats.count;
    judge_all(&before, &after, (struct rules){HP_COMPARISON_ALPHA, threshold_pct, .paired = paired},
              out);
    return NULL;
}

void hp_run_comparison_deinit(struct hp_run_comparison *comparison)
{
    free(comparison->functions.items);
    free(comparison->own_code.items);
    hp_string_table_deinit(&comparison->strings);
}
