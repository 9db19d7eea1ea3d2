// The parameters that say what to measure, shared by every operation that measures.
#ifndef HP_MEASURE_PARAMS_H
#define HP_MEASURE_PARAMS_H

#include "report/answer.h"
#include "sampler/target.h"

extern const struct hp_param hp_param_command, hp_param_process, hp_param_system_wide,
    hp_param_duration, hp_param_cwd, hp_param_env;

#define HP_TARGET_PARAMS                                                                           \
    &hp_param_command, &hp_param_process, &hp_param_system_wide, &hp_param_duration,               \
        &hp_param_cwd, &hp_param_env

// The options point into `args`.
struct hp_target_options hp_target_args(const cJSON *args);
void hp_target_args_deinit(struct hp_target_options *options);

// A new run of `target`, with the id that the call asks for.
HP_NEVER_NULL struct hp_run *hp_target_new_run(const struct hp_call *call, const char *kind,
                                               const struct hp_target *target);

#endif
