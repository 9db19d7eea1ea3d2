// What changed between two sets of benchmark results.
#ifndef HP_REPORT_BENCH_CHANGES_H
#define HP_REPORT_BENCH_CHANGES_H

#include "base/verdict.h"
#include "profile/benchmarks.h"

struct hp_change_rules {
    // The new results have ratios from interleaving, which are better than any worked out later.
    bool paired;
    double threshold_pct;  // a change is one whose whole interval lies beyond this
    double fail_above_pct; // or NaN
};

struct hp_bench_change {
    const struct hp_bench_result *old, *new; // one may be NULL
    struct hp_estimate ratio;                // of new to old
    bool by_mean;                            // since costs come in bursts
    enum hp_verdict verdict;
    bool fails_gate;
};

typedef HP_VEC(struct hp_bench_change) hp_bench_changes;

// The caller frees `items`.
hp_bench_changes hp_bench_changes_find(const struct hp_bench_results *old,
                                       const struct hp_bench_results *new,
                                       struct hp_change_rules rules);

enum hp_verdict hp_bench_changes_verdict(const hp_bench_changes *changes);

static inline const char *hp_bench_change_name(const struct hp_bench_change *change)
{
    return (change->new ? change->new : change->old)->name;
}

// Why there is no ratio, as a phrase that the caller frees; or NULL.
char *hp_bench_change_reason(const struct hp_bench_change *change);

#endif
