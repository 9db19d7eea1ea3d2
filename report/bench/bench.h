// The answer to running benchmarks, and to comparing two runs of them.
#ifndef HP_REPORT_BENCH_BENCH_H
#define HP_REPORT_BENCH_BENCH_H

#include "report/answer.h"
#include "report/bench/changes.h"

struct hp_bench_answer {
    struct hp_answer answer;
    const struct hp_run *run, *baseline; // the second may be NULL
    bool shows_results;                  // and not only the changes
    double fail_above_pct;
    hp_bench_changes changes;
};

// Each gives a struct hp_bench_answer. `fail_above_pct` may be NaN.
HP_NEVER_NULL struct hp_answer *hp_bench_answer(const struct hp_run *run,
                                                const struct hp_run *baseline, double threshold_pct,
                                                double fail_above_pct);

// Destroy `*out` even after a failure.
HP_MUST_USE struct hp_error *hp_compare_benchmarks(const struct hp_run *old,
                                                   const struct hp_run *new, double threshold_pct,
                                                   double fail_above_pct, struct hp_answer **out);

// A verdict as it is said of a time, and as the key "verdict" has it: faster, no_change.
const char *hp_bench_verdict_name(enum hp_verdict verdict);

#endif
