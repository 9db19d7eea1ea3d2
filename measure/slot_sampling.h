// Samples each event behind top-down levels 1 and 2 on a period of its own, so that a function gets
// what was counted while it ran. The growth of a counter between two samples would smear instead.
#ifndef HP_MEASURE_SLOT_SAMPLING_H
#define HP_MEASURE_SLOT_SAMPLING_H

#include "sampler/sampler.h"
#include "tma/study.h"

struct hp_slot_sampling {
    struct hp_tma_study *study;
    hp_tma_sampled_events events;
    hp_event_choices aids; // for the sampler, one for each event, with the study's names
    hp_topdown_hits hits;
    struct hp_map hit_index;
};

// Deinitialise it whether or not this fails.
HP_MUST_USE struct hp_error *hp_slot_sampling_init(struct hp_slot_sampling *sampling,
                                                   const struct hp_cpu *cpu);
void hp_slot_sampling_deinit(struct hp_slot_sampling *sampling);

void hp_slot_sampling_add(struct hp_slot_sampling *sampling, uint32_t source, uint32_t tid,
                          uint32_t location);

// Once the sampler has stopped, gives the samples to the run's top-down result. If it has none, the
// sampled events' totals make it, which takes one kind of core and a run of processes.
void hp_slot_sampling_finish(struct hp_slot_sampling *sampling, const struct hp_sampler *sampler,
                             struct hp_run *run);

#endif
