// The log in which a benchmark program notes when its timers run, which tells the samples from
// inside its timed loops from the rest.
#ifndef HP_MEASURE_BENCH_LOOP_LOG_H
#define HP_MEASURE_BENCH_LOOP_LOG_H

#include "base/bench_link.h"
#include "profile/event.h"
#include "profile/run.h"

struct hp_loop_filter {
    int fd; // for the program
    const struct hp_loop_log *log;
    struct hp_map benchmark_of_pid; // its index plus one
};

// `*out` starts as zero, and is deinitialised either way.
HP_MUST_USE struct hp_error *hp_loop_filter_open(struct hp_loop_filter *out);
void hp_loop_filter_deinit(struct hp_loop_filter *filter);

// For a pipeline's `keeps`.
bool hp_loop_filter_keeps(void *filter, const struct hp_event *sample);

// Names the profile's threads after their benchmarks, and leaves their set-up out of its account.
void hp_loop_filter_finish(const struct hp_loop_filter *filter, bool sees_kernel,
                           struct hp_run *run);

#endif
