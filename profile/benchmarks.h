// The results of a benchmark program. docs/benchmarks.md says what each figure means.
#ifndef HP_PROFILE_BENCHMARKS_H
#define HP_PROFILE_BENCHMARKS_H

#include "base/estimate.h"
#include "base/topdown.h"

// Per iteration.
struct hp_bench_counters {
    double cycles, instructions, branch_misses, cache_misses, ipc;
    bool user_only;
};

// Its figures are NaN unless its status is "ok".
struct hp_bench_result {
    const char *name;
    const char *status; // ok, skipped, missing, failed, crashed or timed_out
    const char *reason; // for those but the first; a phrase
    double median_ns, ci_low_ns, ci_high_ns, mean_ns, min_ns, cpu_ns;
    double own_mean_ns, own_mean_low_ns, own_mean_high_ns;
    double items_per_second, bytes_per_second, page_faults, context_switches;
    double iterations, repetitions, batches, outliers;
    bool optimised_away;
    double loop_cpu_seconds;
    double ratio, ratio_low, ratio_high; // to the build that it was interleaved with
    bool by_mean;                        // that ratio is of means, since costs come in bursts
    struct hp_bench_counters *counters;  // or NULL
    struct hp_topdown *topdown;          // or NULL
    struct {
        hp_numbers time_ns, cpu_ns, iterations;
    } by_repetition;
};

struct hp_bench_results {
    const char *harness_version;
    double confidence_pct, empty_loop_ns;
    bool interrupted;
    const char *baseline_run_id; // of that build, or NULL
    HP_VEC(struct hp_bench_result) rows;
    struct hp_string_table strings;
};

// A result has those that every benchmark has, and those that only one that ran has.
extern const struct hp_member hp_bench_results_members[], hp_bench_outcome_members[],
    hp_bench_figure_members[], hp_bench_counters_members[];

void hp_bench_results_destroy(struct hp_bench_results *results);

// From the JSON of a benchmark program of any release (base/bench_link.h).
HP_NEVER_NULL struct hp_bench_results *hp_bench_results_from_json(const cJSON *json);

// NULL if there is none. `results` may be NULL.
const struct hp_bench_result *hp_bench_result_named(const struct hp_bench_results *results,
                                                    const char *name);

#endif
