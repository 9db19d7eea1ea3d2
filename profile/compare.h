// What changed between two profiled runs, in time and not in shares, with 95% intervals.
//
// An interval covers the spread between repeats where a run has them, and else the counting error
// of its samples. The intervals hold jointly, so that having many functions produces no changes.
#ifndef HP_PROFILE_COMPARE_H
#define HP_PROFILE_COMPARE_H

#include "base/verdict.h"
#include "profile/selection.h"

// Figures are per repeat. `margin` is NaN where nothing is known of the error.
struct hp_change {
    double a, b, margin;
    enum hp_verdict verdict;
};

struct hp_function_change {
    const char *name, *module;
    struct hp_change self;
};

struct hp_run_comparison {
    bool in_seconds; // else in counts of the runs' event
    size_t repeats_a, repeats_b;
    struct hp_change total, wall;
    HP_VEC(struct hp_function_change) functions; // the largest change first
    struct hp_string_table strings;
};

// A change smaller than `threshold_pct` of its own time is no change, and nor is a function that
// takes less than that of the total. Deinitialise `*out` whether or not it failed.
HP_MUST_USE struct hp_error *hp_runs_compare(const struct hp_selection *a,
                                             const struct hp_selection *b, double threshold_pct,
                                             struct hp_run_comparison *out);
void hp_run_comparison_deinit(struct hp_run_comparison *comparison);

#endif
