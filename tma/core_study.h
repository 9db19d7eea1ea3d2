// The part of a study that concerns one kind of core.
#ifndef HP_TMA_CORE_STUDY_H
#define HP_TMA_CORE_STUDY_H

#include "tma/constraints.h"
#include "tma/plan.h"
#include "tma/study.h"

struct hp_tma_core_study {
    const struct hp_cpu *cpu;
    const struct hp_core_pmu *pmu;
    struct hp_tma_request request;
    struct hp_tma_model *model;
    struct hp_tma_limits limits;
    struct hp_tma_plan_request plan; // which has the binding
    hp_tma_sets sets;                // the events of its groups
    size_t first_group;              // among the study's
};

// Loads the model, plans, and appends the groups. `core` must have its first three members set,
// and must not move afterwards. Call hp_tma_core_study_deinit() even if this fails.
HP_MUST_USE struct hp_error *hp_tma_core_study_init(struct hp_tma_core_study *core,
                                                    const char *model_name,
                                                    hp_counter_groups *groups);
void hp_tma_core_study_deinit(struct hp_tma_core_study *core);

#endif
