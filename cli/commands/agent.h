// The parameters that say what an agent collects, and when.
#ifndef HP_CLI_COMMANDS_AGENT_H
#define HP_CLI_COMMANDS_AGENT_H

#include "measure/params.h"

extern const struct hp_param hp_param_every;

#define HP_AGENT_PARAMS                                                                            \
    &hp_param_process, &hp_param_system_wide, &hp_param_level, &hp_param_all_metrics,              \
        &hp_param_every,                                                                           \
        HP_LIKE(hp_param_duration, .fallback = "30s", .help = "length of each collection"),        \
        &hp_param_labels, &hp_param_db

// Fails unless the arguments name something to measure.
HP_MUST_USE struct hp_error *hp_agent_check_target(const struct hp_call *call);

#endif
