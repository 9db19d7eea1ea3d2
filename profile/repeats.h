// A run made of several recordings of one target. Its profile holds the samples of all of them,
// and its seconds are the mean of one. The section "repeats" keeps them apart, as
// `[{"cpu_seconds", "wall_seconds", "weight", "thread_end"}]`: each has the threads of the profile
// up to its "thread_end". The run's other sections describe the first.
#ifndef HP_PROFILE_REPEATS_H
#define HP_PROFILE_REPEATS_H

#include "profile/run.h"

struct hp_repeat {
    double cpu_seconds, wall_seconds;
    double weight; // all of the first event, sampled or not
    uint32_t thread_end;
};

typedef HP_VEC(struct hp_repeat) hp_repeats;

// At least one. The caller frees `items`.
hp_repeats hp_run_repeats(const struct hp_run *run);

// Adds a single recording to `run`, which then ends as that one did.
void hp_run_add_repeat(struct hp_run *run, const struct hp_run *next);

#endif
