// Samples a benchmark program, and keeps only the samples from inside its timed loops.
#ifndef HP_MEASURE_BENCH_LOOP_PROFILE_H
#define HP_MEASURE_BENCH_LOOP_PROFILE_H

#include "report/answer.h"
#include "sampler/target.h"

struct hp_loop_profile;

HP_MUST_USE struct hp_error *hp_loop_profile_create(struct hp_loop_profile **out);

// Call it before the run and the target are destroyed.
void hp_loop_profile_destroy(struct hp_loop_profile *profile);

// The file in which the program is to note when its timers run.
int hp_loop_profile_log_fd(const struct hp_loop_profile *profile);

// Call it before the target starts. Gives `run` its profile.
HP_MUST_USE struct hp_error *hp_loop_profile_start(struct hp_loop_profile *profile,
                                                   const struct hp_call *call,
                                                   const struct hp_target *target,
                                                   struct hp_run *run);

// Completes the run's profile, whose threads get the names of their benchmarks, and adds "profile"
// to each row of `benchmarks`.
void hp_loop_profile_finish(struct hp_loop_profile *profile, const struct hp_call *call,
                            struct hp_run *run, cJSON *benchmarks);

#endif
