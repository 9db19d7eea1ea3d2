#include "profile/benchmarks.h"

#include "base/phrase.h"
#include "base/text.h"

#define FIGURE(member, ...) HP_MEMBER(hp_bench_result, member, __VA_ARGS__)

const struct hp_member hp_bench_results_members[] = {
    HP_MEMBER(hp_bench_results, harness_version), HP_MEMBER(hp_bench_results, confidence_pct),
    HP_MEMBER(hp_bench_results, empty_loop_ns),   HP_MEMBER(hp_bench_results, interrupted),
    HP_MEMBER(hp_bench_results, baseline_run_id), {0},
};
const struct hp_member hp_bench_outcome_members[] = {
    FIGURE(name), FIGURE(status), FIGURE(reason), FIGURE(median_ns), {0}};
const struct hp_member hp_bench_figure_members[] = {
    FIGURE(ci_low_ns),
    FIGURE(ci_high_ns),
    FIGURE(mean_ns),
    FIGURE(min_ns),
    FIGURE(cpu_ns),
    FIGURE(items_per_second),
    FIGURE(bytes_per_second),
    FIGURE(page_faults),
    FIGURE(context_switches),
    FIGURE(iterations),
    FIGURE(repetitions),
    FIGURE(batches),
    FIGURE(outliers),
    FIGURE(optimised_away),
    FIGURE(loop_cpu_seconds),
    FIGURE(ratio),
    FIGURE(ratio_low),
    FIGURE(ratio_high),
    FIGURE(by_mean),
    FIGURE(own_mean_ns),
    FIGURE(own_mean_low_ns),
    FIGURE(own_mean_high_ns),
    {0},
};
const struct hp_member hp_bench_counters_members[] = {
    HP_MEMBER(hp_bench_counters, cycles),
    HP_MEMBER(hp_bench_counters, instructions),
    HP_MEMBER(hp_bench_counters, branch_misses),
    HP_MEMBER(hp_bench_counters, cache_misses),
    HP_MEMBER(hp_bench_counters, ipc),
    HP_MEMBER(hp_bench_counters, user_only),
    {0},
};

void hp_bench_results_destroy(struct hp_bench_results *results)
{
    if (!results)
        return;
    HP_EACH (row, results->rows) {
        free(row->counters);
        hp_topdown_destroy(row->topdown);
        free(row->by_repetition.time_ns.items);
        free(row->by_repetition.cpu_ns.items);
        free(row->by_repetition.iterations.items);
    }
    free(results->rows.items);
    hp_string_table_deinit(&results->strings);
    free(results);
}

static hp_numbers read_series(const cJSON *row, const char *key)
{
    hp_numbers series = {0};
    HP_EACH_JSON (value, hp_json_get(hp_json_get(row, "by_repetition"), key))
        HP_PUSH(series, cJSON_GetNumberValue(value));
    return series;
}

static struct hp_bench_result read_result(const cJSON *json, struct hp_string_table *strings)
{
    struct hp_bench_result row = {
        .topdown = hp_topdown_from_json(hp_json_get(json, "topdown")),
        .by_repetition = {read_series(json, "time_ns"), read_series(json, "cpu_ns"),
                          read_series(json, "iterations")},
    };
    hp_members_from_json(hp_bench_outcome_members, json, strings, &row);
    hp_members_from_json(hp_bench_figure_members, json, strings, &row);
    row.name = hp_intern(strings, row.name);
    row.status = hp_intern(strings, row.status);
    if (row.reason && hp_equal(row.status, "timed_out")) {
        HP_AUTO_FREE char *phrase = hp_phrase_from_flags(row.reason);
        row.reason = hp_intern(strings, phrase);
    }
    if (cJSON_IsObject(hp_json_get(json, "counters"))) {
        row.counters = HP_NEW(struct hp_bench_counters);
        hp_members_from_json(hp_bench_counters_members, hp_json_get(json, "counters"), strings,
                             row.counters);
    }
    return row;
}

struct hp_bench_results *hp_bench_results_from_json(const cJSON *json)
{
    struct hp_bench_results *results = HP_NEW(struct hp_bench_results);
    hp_members_from_json(hp_bench_results_members, json, &results->strings, results);
    HP_EACH_JSON (row, hp_json_get(json, "benchmarks"))
        HP_PUSH(results->rows, read_result(row, &results->strings));
    return results;
}

const struct hp_bench_result *hp_bench_result_named(const struct hp_bench_results *results,
                                                    const char *name)
{
    for (size_t i = 0; results && i < results->rows.count; i++)
        if (hp_equal(results->rows.items[i].name, name))
            return &results->rows.items[i];
    return NULL;
}
