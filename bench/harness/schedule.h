// Runs repetitions of all benchmarks in rotation, so that each meets the same drift in the machine,
// until each is precise enough or out of time.
#ifndef HP_BENCH_HARNESS_SCHEDULE_H
#define HP_BENCH_HARNESS_SCHEDULE_H

#include "bench/harness/session.h"

// `done` counts up to the number of benchmarks.
typedef void hp_schedule_progress(void *context, double done, double total, const char *message);

void hp_schedule_run(struct hp_session *session, hp_schedule_progress *progress, void *context);

#endif
