// The parameters of recording in pairs.
#ifndef HP_MEASURE_PAIRS_PARAMS_H
#define HP_MEASURE_PAIRS_PARAMS_H

#include "measure/params.h"

extern const struct hp_param hp_param_command_a, hp_param_command_b, hp_param_together,
    hp_param_pair_precision, hp_param_max_time, hp_param_prepare, hp_param_input,
    hp_param_show_output, hp_param_pair_frequency;

#define HP_PAIR_PARAMS                                                                             \
    &hp_param_together, &hp_param_pair_precision, &hp_param_max_time, &hp_param_prepare,           \
        &hp_param_input, &hp_param_show_output, &hp_param_pair_frequency, &hp_param_cwd,           \
        &hp_param_env

// Records and keeps the two runs that a call asks for.
HP_MUST_USE struct hp_error *hp_pairs_of_call(struct hp_call *call, struct hp_run **a,
                                              struct hp_run **b);

#endif
