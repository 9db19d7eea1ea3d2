// The parameters of measuring, and the options that a call's arguments give. Options point into
// the call.
#ifndef HP_MEASURE_PARAMS_H
#define HP_MEASURE_PARAMS_H

#include "measure/collect.h"
#include "measure/keep.h"
#include "measure/record.h"
#include "store/runs.h"

extern const struct hp_param hp_param_command, hp_param_process, hp_param_system_wide,
    hp_param_duration, hp_param_cwd, hp_param_env, hp_param_cgroup, hp_param_no_children,
    hp_param_follow;
#define HP_TARGET_PARAMS                                                                           \
    &hp_param_command, &hp_param_process, &hp_param_cgroup, &hp_param_no_children,                 \
        &hp_param_system_wide, &hp_param_duration, &hp_param_follow, &hp_param_cwd, &hp_param_env

// A program is "command", or else "executable" with its "arguments".
extern const struct hp_param hp_param_executable, hp_param_arguments;
struct hp_subject hp_subject_of(struct hp_call *call);

extern const struct hp_param hp_param_labels, hp_param_no_store;
#define HP_KEEP_PARAMS &hp_param_labels, &hp_param_db, &hp_param_no_store
struct hp_keeping hp_keeping_of(const struct hp_call *call);

extern const struct hp_param hp_param_frequency, hp_param_event, hp_param_repeat,
    hp_param_no_switches, hp_param_no_waits, hp_param_no_node_options, hp_param_interpreter_frames,
    hp_param_warmup_runs, hp_param_no_topdown;
struct hp_record_options hp_record_options_of(struct hp_call *call);

extern const struct hp_param hp_param_level, hp_param_all_metrics, hp_param_by_function;
struct hp_collect_options hp_collect_options_of(struct hp_call *call);

extern const struct hp_param hp_param_file;

#endif
