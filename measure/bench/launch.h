// Runs a benchmark program and takes its results (base/bench_link.h).
#ifndef HP_MEASURE_BENCH_LAUNCH_H
#define HP_MEASURE_BENCH_LAUNCH_H

#include "measure/subject.h"

struct hp_bench_options {
    struct hp_subject subject;
    char *const *flags;      // for the program, after its own arguments; ending with NULL
    const char *old_program; // that the flags tell it to interleave with, or NULL
    unsigned rate_hz;        // at which to sample its timed loops; 0 for no profile
    double greeting_seconds; // a program that is silent for longer is not a benchmark
};

// The runs are not stored yet.
struct hp_bench_outcome {
    struct hp_run *run, *baseline; // the second is the old program's, or NULL
    cJSON *names;                  // an array, in place of runs, if the flags only ask for those
};

HP_MUST_USE struct hp_error *hp_bench_launch(const struct hp_bench_options *options,
                                             struct hp_bench_outcome *out);

#endif
