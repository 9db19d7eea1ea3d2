// The result for one kind of core, as JSON.
#ifndef HP_TMA_TREE_JSON_H
#define HP_TMA_TREE_JSON_H

#include "tma/core_study.h"

// Seconds that the target spent on this kind of core.
double hp_tma_core_seconds(const struct hp_tma_core_study *core, const hp_counter_groups *groups);

// Adds the members that tma/section.h calls TREE to `tree`, and to `warnings` what limits them.
void hp_tma_add_tree(const struct hp_tma_core_study *core, const hp_counter_groups *groups,
                     double wall_seconds, cJSON *tree, cJSON *warnings);

#endif
