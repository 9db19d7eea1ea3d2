// The result for one kind of core.
#ifndef HP_TMA_TREE_H
#define HP_TMA_TREE_H

#include "tma/core_study.h"

// Seconds that the target spent on this kind of core.
double hp_tma_core_seconds(const struct hp_tma_core_study *core, const hp_counter_groups *groups);

// Adds the core's tree to `topdown`, and to `notes` what limits it.
void hp_tma_add_tree(const struct hp_tma_core_study *core, const hp_counter_groups *groups,
                     double wall_seconds, struct hp_topdown *topdown, hp_notes *notes);

#endif
