// Counting a target's top-down tree.
#ifndef HP_MEASURE_COLLECT_H
#define HP_MEASURE_COLLECT_H

#include "report/answer.h"

// -l (default 2), and the flag that adds the metrics outside the tree, as level 6 does.
extern const struct hp_param hp_param_level, hp_param_all_metrics;

// Runs one collection. Reads those two parameters and HP_TARGET_PARAMS from the call; without a
// program or a duration it takes 30 s. The run has the section of tma/section.h, and is not yet
// stored. `exit_status` is the launched program's, and `interrupted` says that a signal arrived.
// Without a PMU or a model it fails with HP_ERROR_UNSUPPORTED, before it touches the target.
HP_MUST_USE struct hp_error *hp_collect(const struct hp_call *call, struct hp_run **out,
                                        int *exit_status, bool *interrupted);

#endif
