// One way to compare two runs. `compare` loads the runs and uses the first comparison, by order,
// that applies to both. Declare one with HP_REGISTER(hp_comparison, ...).
#ifndef HP_REPORT_COMPARE_COMPARISON_H
#define HP_REPORT_COMPARE_COMPARISON_H

#include "report/answer.h"

struct hp_comparison {
    const char *name; // the value of `--by` that asks for it: bench, hotspots, topdown
    int order;        // 10, 20 and 30 for those
    bool (*applies)(const struct hp_run *run);
    // Compares `result->baseline` (A) with `result->run` (B) into `result->data`, which it may
    // replace. The arguments are "threshold" (default 1), "top" and "fail_above" (both optional).
    // Sets `result->exit_status` to 1 if B is worse by more than "fail_above" percent.
    struct hp_error *(*compare)(const struct hp_call *call, struct hp_result *result);
    hp_renderer *render[HP_FORMAT_COUNT]; // JSON needs none
};

HP_DECLARE_REGISTRY(hp_comparison)

#endif
