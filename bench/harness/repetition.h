// One repetition of a benchmark: a fresh process of each build that sets up, warms up and is timed.
//
// Whatever stays the same within a process, such as where its code and data lie, is an error that
// no number of batches averages out. So a repetition gives one value, and intervals are taken over
// repetitions. Two builds take turns of about a millisecond on one CPU, and neighbouring turns are
// compared, so that drift in the machine cancels.
#ifndef HP_BENCH_HARNESS_REPETITION_H
#define HP_BENCH_HARNESS_REPETITION_H

#include "bench/harness/session.h"

// Adds to the series of `trial` that have not failed.
void hp_repetition_run(const struct hp_session *session, struct hp_trial *trial);

#endif
