// Runs a benchmark program and takes its results (base/bench_link.h).
#ifndef HP_MEASURE_BENCH_LAUNCH_H
#define HP_MEASURE_BENCH_LAUNCH_H

#include "report/answer.h"

// The name of the run's section, which holds the program's results.
#define HP_BENCH_SECTION "bench"

struct hp_bench_launch {
    char *const *argv;
    bool profile;
    double greeting_seconds; // a program that is silent for longer is not a benchmark
};

// Also follows the call's "cwd", "env" and, for a profile, "frequency" and "top".
HP_MUST_USE struct hp_error *hp_bench_launch(const struct hp_call *call,
                                             const struct hp_bench_launch *launch,
                                             struct hp_run **out);

#endif
