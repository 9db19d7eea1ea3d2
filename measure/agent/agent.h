// The parameters that say what an agent collects, and when.
#ifndef HP_MEASURE_AGENT_AGENT_H
#define HP_MEASURE_AGENT_AGENT_H

#include "measure/collect.h"
#include "measure/params.h"
#include "measure/runs.h"

extern const struct hp_param hp_param_every, hp_param_agent_duration;

#define HP_AGENT_PARAMS                                                                            \
    &hp_param_process, &hp_param_system_wide, &hp_param_level, &hp_param_all_metrics,              \
        &hp_param_every, &hp_param_agent_duration, &hp_param_labels, &hp_param_db

// Fails unless the arguments name something to measure.
HP_MUST_USE struct hp_error *hp_agent_check_target(const cJSON *args);

#endif
