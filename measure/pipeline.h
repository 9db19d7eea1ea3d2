// One recording: joins a target, the sampler, the profile builder and the probes.
#ifndef HP_MEASURE_PIPELINE_H
#define HP_MEASURE_PIPELINE_H

#include "report/answer.h"

extern const struct hp_param hp_param_frequency, hp_param_event;

// Adds the probes' parameters.
void hp_pipeline_add_params(hp_params *params);

// Takes the target parameters and those above. `*exit_status` is that of a launched program, and
// `*interrupted` says that a signal asked us to stop.
HP_MUST_USE struct hp_error *hp_pipeline_record(const struct hp_call *call, struct hp_run **out,
                                                int *exit_status, bool *interrupted);

#endif
