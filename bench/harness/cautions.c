#include "bench/harness/cautions.h"

#include <math.h>
#include <string.h>

#include "bench/harness/floors.h"

enum {
    MOST_NAMES = 5,
    WIDE_INTERVAL_PCT = 3,
    NOTABLE_PCT = 5,
};

typedef bool series_test(const struct hp_series *series, const struct hp_session *session);

static bool is_unoptimised(const struct hp_series *series, const struct hp_session *session)
{
    (void)session;
    return series->unoptimised;
}

static bool hides_behind_loop(const struct hp_series *series, const struct hp_session *session)
{
    return series->has_body && hp_series_is_at_floor(series, session);
}

static bool is_imprecise(const struct hp_series *series, const struct hp_session *session)
{
    struct hp_estimate time = hp_estimate_median(&series->repetition_ns);
    return !hp_series_seems_empty(series, session) &&
           50 * (time.high - time.low) > WIDE_INTERVAL_PCT * time.value;
}

static bool pauses_too_often(const struct hp_series *series, const struct hp_session *session)
{
    return series->total.spans > series->batch_ns.count &&
           100 * series->total.spans * session->clock_read_ns > NOTABLE_PCT * series->total.wall_ns;
}

static bool switching_outweighs_counts(const struct hp_series *series,
                                       const struct hp_session *session)
{
    (void)session;
    const hp_counter_groups *groups = &series->counts.groups;
    return groups->count && groups->items[0].wanted_seconds * 1e9 > 2 * series->total.cpu_ns;
}

// CPU time does not grow while other work has the CPU, so this excess is the benchmark's own.
static bool has_rare_costs(const struct hp_series *series, const struct hp_session *session)
{
    double mean_ns = fmin(series->total.cpu_ns, series->total.wall_ns) / series->total.iterations;
    return !hp_series_seems_empty(series, session) &&
           mean_ns > 1.5 * hp_estimate_median(&series->repetition_ns).value;
}

static const struct caution {
    series_test *applies;
    const char *text; // follows the names
} cautions[] = {
    {hp_series_seems_empty,
     "no slower than an empty loop, so the body was probably optimised away. Fix: pass its result "
     "to HP_BENCH_KEEP, and its inputs to HP_BENCH_HIDE."},
    {hides_behind_loop, "the body runs, but takes no longer than the loop around it, so the time "
                        "is an upper bound. Fix: do the work several times in each iteration."},
    {is_unoptimised, "compiled without optimisation, so the times say little about a release "
                     "build. Fix: compile with -O2."},
    {pauses_too_often,
     "the timed spans are so short that reading the clock is a notable part of them, and more so "
     "of the CPU time. Fix: do more work between hp_bench_resume() and hp_bench_pause()."},
    {switching_outweighs_counts, "switching the counters on and off took longer than the timed "
                                 "spans. Its share was subtracted, but the counts are rough. Fix: "
                                 "do more work between hp_bench_resume() and hp_bench_pause()."},
    {has_rare_costs, "the mean is far above the median, so a few iterations cost much more than "
                     "the rest. Fix: go by mean_ns if those count, or make iterations alike."},
    {is_imprecise,
     "the interval is wide, because the machine is noisy or the time differs from one process to "
     "the next. Fix: raise --time, or stop other work; --vs compares builds despite noise."},
};

static void add_caution(const struct hp_session *session, enum hp_side side,
                        const struct caution *caution, cJSON *warnings)
{
    HP_AUTO_FREE char *names = NULL;
    size_t count = 0;
    HP_EACH (trial, session->trials) {
        const struct hp_series *series = &trial->series[side];
        if (series->failure.status || !caution->applies(series, session) || count++ >= MOST_NAMES)
            continue;
        HP_AUTO_FREE char *earlier = names;
        names = earlier ? hp_format("%s, %s", earlier, trial->name) : hp_strdup(trial->name);
    }
    if (count > MOST_NAMES)
        hp_json_add_format(warnings, NULL, "%s and %zu more: %s", names, count - MOST_NAMES,
                           caution->text);
    else if (count)
        hp_json_add_format(warnings, NULL, "%s: %s", names, caution->text);
}

// Only a benchmark that hardly ever waits shows how long the CPU was taken from it.
static void warn_of_other_work(const struct hp_session *session, enum hp_side side, cJSON *warnings)
{
    double wall_ns = 0, lost_ns = 0;
    HP_EACH (trial, session->trials) {
        const struct hp_series *series = &trial->series[side];
        if (100 * series->total.waits > series->batch_ns.count)
            continue;
        wall_ns += series->total.wall_ns;
        lost_ns += fmax(0, series->total.wall_ns - series->total.cpu_ns);
    }
    if (wall_ns > 1e7 && 100 * lost_ns > NOTABLE_PCT * wall_ns)
        hp_json_add_format(warnings, NULL,
                           "The machine is noisy: other work had the CPU for %.0f%% of the timed "
                           "loops. Medians of short iterations resist that, but means and long "
                           "iterations do not. Fix: stop the other work.",
                           100 * lost_ns / wall_ns);
}

static bool differ_only_in_figures(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789.");
        b += strspn(b, "0123456789.");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static void add_once(cJSON *warnings, const char *text)
{
    HP_EACH_JSON (warning, warnings)
        if (differ_only_in_figures(warning->valuestring, text))
            return;
    hp_json_add_string(warnings, NULL, text);
}

static void warn_of_missing(const char *what, const char *cause, const char *fix, cJSON *warnings)
{
    HP_AUTO_FREE char *text = hp_format("%s: %s.%s%s%s", what, cause, fix ? " Fix: " : "",
                                        fix ? fix : "", fix ? "." : "");
    add_once(warnings, text);
}

void hp_cautions_add(const struct hp_session *session, enum hp_side side,
                     const hp_notes *topdown_notes, cJSON *warnings)
{
    if (hp_driver_interrupted)
        add_once(warnings, "The run was interrupted, so there are fewer repetitions than planned.");
    for (size_t i = 0; i < HP_COUNT(cautions); i++)
        add_caution(session, side, &cautions[i], warnings);
    warn_of_other_work(session, side, warnings);

    static const char *const no_counters = "No hardware counters or top-down values";
    const struct hp_counting_plan *plan = &session->counting;
    if (plan->no_counters)
        warn_of_missing(no_counters, plan->no_counters->message, plan->no_counters->hint, warnings);
    if (plan->no_topdown)
        warn_of_missing("No top-down values", plan->no_topdown->message, plan->no_topdown->hint,
                        warnings);
    HP_EACH (trial, session->trials)
        if (trial->series[side].counters_error)
            warn_of_missing(no_counters, trial->series[side].counters_error, NULL, warnings);
    HP_EACH (note, *topdown_notes) {
        HP_AUTO_FREE char *text =
            hp_format(note->fix ? "%s Fix: %s." : "%s", note->cause, note->fix);
        add_once(warnings, text);
    }
}
