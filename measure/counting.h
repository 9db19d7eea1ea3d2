// A study with its counters open on a target: what `collect` and `record` have in common.
#ifndef HP_MEASURE_COUNTING_H
#define HP_MEASURE_COUNTING_H

#include "sampler/counters.h"
#include "tma/study.h"

struct hp_counting {
    struct hp_tma_study *study;
    struct hp_counters *counters;
};

// Opens the study's groups, and enables them unless a launched program's exec will.
HP_MUST_USE struct hp_error *hp_counting_start(struct hp_counting *counting,
                                               const struct hp_target *target);

// Gives the run its top-down result, metrics, labels and notes; its wall time must be set.
void hp_counting_conclude(const struct hp_tma_study *study, struct hp_run *run);

// Reads the counters and concludes. Returns the target's CPU seconds, or NaN for the whole system.
double hp_counting_finish(struct hp_counting *counting, struct hp_run *run);

void hp_counting_deinit(struct hp_counting *counting);

#endif
