// Whether kernels with a known bottleneck land in the top-down node that they should.
#ifndef HP_REPORT_TOPDOWN_KERNELS_H
#define HP_REPORT_TOPDOWN_KERNELS_H

#include "profile/benchmarks.h"

struct hp_landing {
    const char *name;
    const char *root, *child;                // where it should
    const struct hp_bench_result *benchmark; // or NULL
    const struct hp_topdown_metric *found;   // NULL if that was not measured
    bool as_expected;
};

struct hp_landings {
    struct hp_landing each[4];
};

// `results` may be NULL.
struct hp_landings hp_kernels_judge(const struct hp_bench_results *results);

#endif
