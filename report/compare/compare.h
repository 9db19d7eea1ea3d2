// Whether a change helped: the comparison of two runs, by what both have.
#ifndef HP_REPORT_COMPARE_COMPARE_H
#define HP_REPORT_COMPARE_COMPARE_H

#include "report/answer.h"
#include "report/compare/gate.h"
#include "report/scope.h"

struct hp_compare_options {
    const char *by; // "bench", "hotspots" or "topdown"; NULL for the first of these that applies
    struct hp_scope scope; // for hotspots
    double threshold_pct;  // NaN for 1, or half of that for runs that were made in pairs
    struct hp_gate gate;
};

enum hp_compared {
    HP_COMPARED_BENCHMARKS, // the answer is a struct hp_bench_answer
    HP_COMPARED_HOTSPOTS,   // a struct hp_hotspot_changes
    HP_COMPARED_TOPDOWN,    // a struct hp_topdown_comparison
};

// Destroy `*out` even after a failure.
HP_MUST_USE struct hp_error *hp_compare(const struct hp_run *a, const struct hp_run *b,
                                        const struct hp_compare_options *options,
                                        enum hp_compared *by, struct hp_answer **out);

#endif
