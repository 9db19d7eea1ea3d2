#include "measure/params.h"

#include "tma/model.h"

const struct hp_param hp_param_command = {
    .name = "command",
    .type = HP_PARAM_COMMAND,
    .positional = true,
    .placeholder = "PROGRAM [ARGS...]",
    .help = "program to launch, and its arguments",
};

const struct hp_param hp_param_executable = {
    .name = "executable",
    .positional = true,
    .required = true,
    .placeholder = "PROGRAM",
    .help = "the program to run: a path, or a name in PATH; no shell is involved",
};
const struct hp_param hp_param_arguments = {
    .name = "arguments",
    .argument = "executable_arguments",
    .type = HP_PARAM_LIST,
    .positional = true,
    .placeholder = "-- ARGS...",
    .help = "arguments for the program",
};
const struct hp_param hp_param_process = {
    .name = "process",
    .letter = 'p',
    .known_by_letter = true,
    .placeholder = "PID|NAME",
    .help = "attach to running processes, by pid (several with commas) or by name",
};
const struct hp_param hp_param_system_wide = {
    .name = "system_wide",
    .letter = 'a',
    .known_by_letter = true,
    .type = HP_PARAM_FLAG,
    .help = "measure the whole system, which needs privileges",
};
const struct hp_param hp_param_duration = {
    .name = "duration",
    .argument = "duration_seconds",
    .letter = 'd',
    .known_by_letter = true,
    .type = HP_PARAM_DURATION,
    .least = 0.001,
    .placeholder = "TIME",
    .help = "stop after this long; a launched program is ended",
};
const struct hp_param hp_param_cwd = {
    .name = "cwd",
    .placeholder = "DIR",
    .help = "working directory of the launched program",
};

const struct hp_param hp_param_env = {
    .name = "env",
    .type = HP_PARAM_LABELS,
    .placeholder = "NAME=VALUE",
    .help = "environment variable to add for the launched program",
};

const struct hp_param hp_param_no_store = {
    .name = "no_store",
    .type = HP_PARAM_FLAG,
    .help = "do not store the run",
};

const struct hp_param hp_param_labels = {
    .name = "labels",
    .flag = "label",
    .letter = 'L',
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "label to store with the run",
};

// The default is not round, because a round rate falls into step with periodic work.
const struct hp_param hp_param_frequency = {
    .name = "frequency",
    .argument = "frequency_hz",
    .letter = 'F',
    .known_by_letter = true,
    .type = HP_PARAM_INTEGER,
    .fallback = "999",
    .least = 1,
    .most = 100000,
    .placeholder = "HZ",
    .help = "samples per second of CPU time; raise it for short runs",
};
const struct hp_param hp_param_event = {
    .name = "event",
    .letter = 'e',
    .known_by_letter = true,
    .joins = true,
    .placeholder = "EVENT",
    .help = "events to sample, with commas, by perf's or libpfm4's names; by default cycles, or "
            "cpu-clock without a PMU",
};
const struct hp_param hp_param_repeat = {
    .name = "repeat",
    .type = HP_PARAM_INTEGER,
    .fallback = "1",
    .least = 1,
    .most = 1000,
    .placeholder = "N",
    .help = "record this many times, so that a comparison knows the noise; 5 is usually enough",
};
const struct hp_param hp_param_no_switches = {
    .name = "no_switches",
    .type = HP_PARAM_FLAG,
    .help = "take no context-switch records: cheaper for a program that switches very often, but "
            "the run has no thread times",
};
const struct hp_param hp_param_no_topdown = {
    .name = "no_topdown",
    .type = HP_PARAM_FLAG,
    .help = "do not count the top-down summary",
};
const struct hp_param hp_param_level = {
    .name = "level",
    .letter = 'l',
    .known_by_letter = true,
    .type = HP_PARAM_INTEGER,
    .fallback = "2",
    .least = 1,
    .most = HP_TMA_DEEPEST_LEVEL,
    .placeholder = "LEVEL",
    .help = "depth of the top-down tree, 1 to 6; deeper levels need longer runs",
};
const struct hp_param hp_param_all_metrics = {
    .name = "all_metrics",
    .type = HP_PARAM_FLAG,
    .help = "also count the Info_* and Bottleneck_* metrics, as level 6 does",
};

const struct hp_param hp_param_file = {
    .name = "file",
    .argument = "path",
    .positional = true,
    .required = true,
    .placeholder = "FILE",
    .help = "a perf.data file, a Perfetto trace or a saved run; - is standard input",
};

struct hp_subject hp_subject_of(struct hp_call *call)
{
    const char *executable = hp_arg_text(call, &hp_param_executable);
    return (struct hp_subject){
        .target = {.launch = {.argv = hp_arg_words(call, executable,
                                                   executable ? &hp_param_arguments
                                                              : &hp_param_command),
                              .directory = hp_arg_text(call, &hp_param_cwd),
                              .environment = hp_arg_words(call, NULL, &hp_param_env)},
                   .process = hp_arg_text(call, &hp_param_process),
                   .system_wide = hp_arg_flag(call, &hp_param_system_wide),
                   .limit_seconds = fmax(hp_arg_number(call, &hp_param_duration), 0)},
        .run_id = call->run_id,
        .progress = call->progress,
    };
}

struct hp_keeping hp_keeping_of(const struct hp_call *call)
{
    return (struct hp_keeping){hp_arg_text(call, &hp_param_db), hp_arg(call, &hp_param_labels),
                               hp_arg_text(call, &hp_param_cwd),
                               hp_arg_flag(call, &hp_param_no_store)};
}

struct hp_record_options hp_record_options_of(struct hp_call *call)
{
    return (struct hp_record_options){
        .subject = hp_subject_of(call),
        .pipeline = {.sampler = {hp_arg_text(call, &hp_param_event),
                                 hp_arg_number(call, &hp_param_frequency),
                                 !hp_arg_flag(call, &hp_param_no_switches)},
                     .with_topdown = !hp_arg_flag(call, &hp_param_no_topdown)},
        .repeats = fmax(hp_arg_number(call, &hp_param_repeat), 1),
    };
}

struct hp_collect_options hp_collect_options_of(struct hp_call *call)
{
    return (struct hp_collect_options){hp_subject_of(call), hp_arg_number(call, &hp_param_level),
                                       hp_arg_flag(call, &hp_param_all_metrics)};
}
