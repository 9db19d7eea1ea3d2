// Sharing out the events behind some metrics among as few groups as is practical.
#ifndef HP_TMA_PLAN_H
#define HP_TMA_PLAN_H

#include "tma/binding.h"

typedef HP_VEC(struct hp_tma_set) hp_tma_sets;

struct hp_tma_plan_request {
    const struct hp_tma_model *model;
    struct hp_tma_binding *binding;
    int level;
    bool all_metrics;
    // Whether events can be one group. It must hold for any single event without an obstacle.
    bool (*fits)(void *context, const struct hp_tma_set *events);
    void *context;
};

static inline bool hp_tma_plan_covers(const struct hp_tma_plan_request *request,
                                      const struct hp_tma_metric *metric)
{
    return metric->level ? metric->level <= request->level : request->all_metrics;
}

// The events of a formula are in one group if they fit; else those of its largest parts that do.
// An event may so be in several groups. The caller frees `items`.
hp_tma_sets hp_tma_plan(const struct hp_tma_plan_request *request);

#endif
