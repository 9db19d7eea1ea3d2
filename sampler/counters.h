// Groups of hardware counters, counted and not sampled. One thread per set.
#ifndef HP_SAMPLER_COUNTERS_H
#define HP_SAMPLER_COUNTERS_H

#include "base/error.h"
#include "base/pmu.h"
#include "sampler/target.h"

struct hp_counters;

// Opens `groups`, which must outlive the counters, on `target`; or, if that is NULL, on the calling
// thread and the threads that it goes on to start. They start disabled; a launched program enables
// them with its exec.
HP_MUST_USE struct hp_error *hp_counters_open(hp_counter_groups *groups,
                                              const struct hp_target *target,
                                              struct hp_counters **out);
void hp_counters_destroy(struct hp_counters *counters);
HP_DEFINE_CLEANUP(hp_counters, hp_counters_destroy)

// Counts add up over all the times that they were enabled.
void hp_counters_enable(struct hp_counters *counters, bool enable);

// Stores the totals so far in the groups. Returns the CPU seconds of the target, or NaN for the
// system.
double hp_counters_read(struct hp_counters *counters);

#endif
