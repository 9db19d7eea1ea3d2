// What changed between two sets of benchmark results.
#ifndef HP_REPORT_BENCH_CHANGES_H
#define HP_REPORT_BENCH_CHANGES_H

#include "base/json.h"

struct hp_change_rules {
    // The new results have ratios from interleaving, which are better than any worked out later.
    bool paired;
    double threshold_pct;  // a change is one whose whole interval lies beyond this
    double fail_above_pct; // or NaN
};

// Adds "changes", "verdict" and, with a limit, "fail_above" and "failed" to `data`. Takes the
// arrays "benchmarks" of both results. Returns whether the limit was passed.
bool hp_bench_changes_add(const cJSON *old_rows, const cJSON *new_rows,
                          struct hp_change_rules rules, cJSON *data);

// The row with this "name", or NULL.
const cJSON *hp_bench_row_named(const cJSON *rows, const char *name);

#endif
