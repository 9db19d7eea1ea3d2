// What changed between two profiled runs, in time and not in shares, with 95% intervals.
//
// An interval covers the spread between repeats where a run has them, and else the counting error
// of its samples. Runs that were made in pairs are compared pair by pair. The intervals hold
// jointly, so that having many functions produces no changes.
#ifndef HP_PROFILE_COMPARE_H
#define HP_PROFILE_COMPARE_H

#include "base/verdict.h"
#include "profile/selection.h"

// The total and the functions each get half of a 5% chance of a false alarm.
#define HP_COMPARISON_ALPHA 0.025

// Figures are per repeat. `margin` is NaN where nothing is known of the error.
struct hp_change {
    double a, b, margin;
    enum hp_verdict verdict;
};

struct hp_function_change {
    const char *name, *module;
    struct hp_change self;
    bool is_own;
};

typedef HP_VEC(struct hp_function_change) hp_function_changes;

struct hp_run_comparison {
    bool in_seconds; // else in counts of the runs' event
    size_t repeats_a, repeats_b;
    enum hp_pairing pairing;
    struct hp_change total, wall;
    struct hp_change memory; // at its peak, in bytes; NaN if unknown
    // Of separate recordings: by what share the machine's own speed differed, which the margins
    // include; and whether the total would be a change without that.
    double drift;
    bool drift_explains;
    hp_function_changes functions; // the user's own first, each by size of change
    // The user's functions, each with the code of others under it in place of its self time.
    hp_function_changes own_code;
    struct hp_string_table strings;
};

// A change smaller than `threshold_pct` of its own time is no change, and nor is a function that
// takes less than that of the total. Deinitialise `*out` whether or not it failed.
HP_MUST_USE struct hp_error *hp_runs_compare(const struct hp_selection *a,
                                             const struct hp_selection *b, double threshold_pct,
                                             struct hp_run_comparison *out);
void hp_run_comparison_deinit(struct hp_run_comparison *comparison);

#endif
