// The top-down values of two runs, compared.
#ifndef HP_REPORT_TOPDOWN_COMPARISON_H
#define HP_REPORT_TOPDOWN_COMPARISON_H

#include "report/answer.h"
#include "report/topdown/cores.h"
#include "tma/analysis/difference.h"

struct hp_topdown_change {
    struct hp_difference difference;
    const char *core; // "" unless a CPU is hybrid
};

struct hp_topdown_comparison {
    struct hp_answer answer;
    const struct hp_run *a, *b;
    hp_cores cores_a, cores_b;
    double useful_a, useful_b; // Retiring
    HP_VEC(struct hp_topdown_change) changes;
    double threshold;
    const char *title_a, *title_b; // of funnels
};

// Both runs have top-down values, and `*out` is a struct hp_topdown_comparison.

// The metrics that moved by `threshold` or more, the farthest first. It fails the gate if a share
// of the slots got worse by more than `fail_above` points, which may be NaN. Destroy `*out` even
// after a failure.
HP_MUST_USE struct hp_error *hp_compare_topdown(const struct hp_run *a, const struct hp_run *b,
                                                double threshold, double fail_above,
                                                struct hp_answer **out);

// The nodes of either down to `depth`, side by side.
void hp_compare_funnels(const struct hp_run *a, const struct hp_run *b, const char *title_a,
                        const char *title_b, int depth, struct hp_answer **out);

#endif
