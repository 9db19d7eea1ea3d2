#include "bench/harness/results.h"

#include <math.h>

#include "base/paired.h"
#include "base/text.h"
#include "bench/harness/cautions.h"
#include "bench/harness/floors.h"

// Six digits are more than any measurement has, and keep the JSON short.
static void add_figure(cJSON *parent, const char *key, double value)
{
    bool roundable = isfinite(value) && value > 1e-30;
    hp_json_add_rounded(parent, key, value,
                        roundable ? HP_MAX(0, 5 - (int)floor(log10(value))) : 0);
}

static void add_values(cJSON *parent, const char *key, const hp_numbers *values)
{
    cJSON *array = hp_json_add_array(parent, key);
    HP_EACH (value, *values)
        add_figure(array, NULL, *value);
}

static void add_measurements(const struct hp_session *session, const struct hp_series *series,
                             cJSON *row)
{
    const struct hp_timed_batch *total = &series->total;
    struct hp_estimate time = hp_estimate_median(&series->repetition_ns);
    bool empty = hp_series_seems_empty(series, session);
    add_figure(row, "median_ns", time.value);
    add_figure(row, "ci_low_ns", time.low);
    add_figure(row, "ci_high_ns", time.high);
    add_figure(row, "mean_ns", total->wall_ns / total->iterations);
    struct hp_estimate own = hp_estimate_mean(&series->repetition_own_ns);
    add_figure(row, "own_mean_ns", own.value);
    add_figure(row, "own_mean_low_ns", own.low);
    add_figure(row, "own_mean_high_ns", own.high);
    add_figure(row, "min_ns", series->fastest_ns);
    add_figure(row, "cpu_ns", hp_estimate_median(&series->repetition_cpu_ns).value);
    add_figure(row, "items_per_second", series->items * 1e9 / time.value);
    add_figure(row, "bytes_per_second", series->bytes * 1e9 / time.value);
    add_figure(row, "page_faults", total->faults / total->iterations);
    add_figure(row, "context_switches", (total->waits + total->preemptions) / total->iterations);
    hp_json_add_number(row, "iterations", total->iterations);
    hp_json_add_number(row, "repetitions", series->repetition_ns.count);
    hp_json_add_number(row, "batches", series->batch_ns.count);
    hp_json_add_number(row, "outliers", hp_count_outliers(&series->batch_ns));
    hp_json_add_bool(row, "optimised_away", empty);
    add_figure(row, "loop_cpu_seconds", series->loop_cpu_ns / 1e9);
    cJSON *each = hp_json_add_object(row, "by_repetition");
    add_values(each, "time_ns", &series->repetition_ns);
    add_values(each, "cpu_ns", &series->repetition_cpu_ns);
    add_values(each, "iterations", &series->repetition_iterations);
}

static void add_ratio(const struct hp_trial *trial, cJSON *row)
{
    if (trial->series[HP_SIDE_OTHER].failure.status)
        return;
    const hp_numbers *old = &trial->paired_own_ns[HP_SIDE_OTHER],
                     *new = &trial->paired_own_ns[HP_SIDE_OURS];
    struct hp_estimate logs = hp_estimate_median(&trial->log_ratios),
                       ratio = {exp(logs.value), exp(logs.low), exp(logs.high)},
                       of_means =
                           hp_paired_ratio(old->items, new->items, old->count, HP_ESTIMATE_ALPHA);
    if (hp_means_disagree(of_means, ratio.value)) {
        ratio = of_means;
        hp_json_add_bool(row, "by_mean", true);
    }
    add_figure(row, "ratio", ratio.value);
    add_figure(row, "ratio_low", ratio.low);
    add_figure(row, "ratio_high", ratio.high);
}

static void add_side(const struct hp_session *session, enum hp_side side, cJSON *results)
{
    cJSON *rows = hp_json_add_array(results, "benchmarks");
    HP_SCOPED(hp_notes_deinit) hp_notes topdown_notes = {0};
    HP_EACH (trial, session->trials) {
        const struct hp_series *series = &trial->series[side];
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "name", trial->name);
        hp_json_add_string(row, "status", series->failure.status ? series->failure.status : "ok");
        hp_json_add_string(row, "reason", series->failure.reason);
        hp_json_add_number(row, "median_ns", NAN);
        if (series->failure.status)
            continue;
        add_measurements(session, series, row);
        hp_count_totals_report(&series->counts, &session->counting, series->total.wall_ns / 1e9,
                               row, &topdown_notes);
        if (side == HP_SIDE_OURS)
            add_ratio(trial, row);
    }
    hp_cautions_add(session, side, &topdown_notes, hp_json_add_array(results, "warnings"));
}

cJSON *hp_results_build(const struct hp_session *session)
{
    cJSON *results = hp_json_object();
    hp_json_add_string(results, "harness_version", HP_VERSION);
    hp_json_add_number(results, "confidence_pct", 95);
    hp_json_add_bool(results, "interrupted", hp_driver_interrupted);
    add_figure(results, "empty_loop_ns", session->empty_loop_ns);
    add_side(session, HP_SIDE_OURS, results);
    if (session->options->other_program)
        add_side(session, HP_SIDE_OTHER, hp_json_add_object(results, "baseline"));
    return results;
}

bool hp_results_have_failure(const cJSON *results)
{
    HP_EACH_JSON (row, hp_json_get(results, "benchmarks")) {
        const char *status = hp_json_text(row, "status");
        if (!hp_equal(status, "ok") && !hp_equal(status, "skipped") && !hp_equal(status, "missing"))
            return true;
    }
    return hp_json_bool(results, "interrupted");
}
