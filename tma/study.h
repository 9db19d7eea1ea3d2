// One top-down measurement: what to count on this processor, and what the counts then mean.
//
//     struct hp_cpu cpu;
//     HP_TRY(hp_cpu_identify(&cpu));
//     HP_TRY(hp_tma_study_create(&cpu, (struct hp_tma_request){.level = 2}, &study));
//     HP_TRY(hp_counters_open(hp_tma_study_groups(study), NULL, &counters));
//     hp_counters_enable(counters, true);  ...  hp_counters_enable(counters, false);
//     hp_counters_read(counters);
//     struct hp_topdown *result = hp_tma_study_conclude(study, wall_seconds, &notes);
#ifndef HP_TMA_STUDY_H
#define HP_TMA_STUDY_H

#include "base/note.h"
#include "base/pmu.h"
#include "base/topdown.h"

struct hp_tma_request {
    int level;        // 1 to 6
    bool all_metrics; // also those outside the tree
    bool system_wide;
    bool beside_sampler; // a sampling event needs a counter too
    bool sampled;        // each event is to take samples, which Intel's metrics register cannot
};

struct hp_tma_study;

// Fails with the cause if no model fits the processor, or if none of its tree can be counted.
HP_MUST_USE struct hp_error *hp_tma_study_create(const struct hp_cpu *cpu,
                                                 struct hp_tma_request request,
                                                 struct hp_tma_study **out);
void hp_tma_study_destroy(struct hp_tma_study *study);
HP_DEFINE_CLEANUP(hp_tma_study, hp_tma_study_destroy)

// What to count. The study owns the groups, and finds the counts in them.
hp_counter_groups *hp_tma_study_groups(struct hp_tma_study *study);

struct hp_tma_sampled_event {
    struct hp_topdown_source source; // up to its `group`; the study owns the strings
    struct perf_event_attr attr;
    double pace; // roughly its count per cycle where it matters, to choose a period by
};

typedef HP_VEC(struct hp_tma_sampled_event) hp_tma_sampled_events;

// The members of its groups, in order. The caller frees `items`.
hp_tma_sampled_events hp_tma_study_events(const struct hp_tma_study *study);

// The caller owns the result. Adds what limits it to `notes`.
HP_NEVER_NULL struct hp_topdown *hp_tma_study_conclude(const struct hp_tma_study *study,
                                                       double wall_seconds, hp_notes *notes);

#endif
