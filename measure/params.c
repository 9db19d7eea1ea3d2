#include "measure/params.h"

#include "tma/model.h"

const struct hp_param hp_param_command =
    HP_PARAM("command", COMMAND, "PROGRAM [ARGS...]", "program to launch, and its arguments",
             .positional = true);
const struct hp_param hp_param_executable =
    HP_PARAM("executable", STRING, "PROGRAM",
             "the program to run: a path, or a name in PATH; no shell is involved",
             .positional = true, .required = true, .brief = "a path or a name; no shell");
const struct hp_param hp_param_arguments =
    HP_PARAM("arguments", LIST, "-- ARGS...", "arguments for the program",
             .argument = "executable_arguments", .positional = true, .brief = "for the program");
const struct hp_param hp_param_process =
    HP_PARAM("process", STRING, "PID|NAME",
             "attach to running processes, by pid (several with commas) or by name", .letter = 'p',
             .known_by_letter = true, .brief = "a name, or pids with commas");
const struct hp_param hp_param_cgroup =
    HP_PARAM("cgroup", STRING, "PATH",
             "attach to the processes of this control group, such as a service or container",
             .brief = "path of a service or container");
const struct hp_param hp_param_no_children =
    HP_FLAG("no_children", "leave out the descendants that an attached process already has",
            .brief = "leave out descendants");
const struct hp_param hp_param_follow =
    HP_FLAG("follow", "go on while anything that the program left running does, as a daemon",
            .brief = "also what it leaves running");
const struct hp_param hp_param_system_wide =
    HP_FLAG("system_wide", "measure the whole system, which needs privileges", .letter = 'a',
            .known_by_letter = true, .brief = "needs privileges");
const struct hp_param hp_param_duration =
    HP_PARAM("duration", DURATION, "TIME", "stop after this long; a launched program is ended",
             .argument = "duration_seconds", .letter = 'd', .known_by_letter = true, .least = 0.001,
             .brief = "then it is ended");
const struct hp_param hp_param_cwd = HP_PARAM(
    "cwd", STRING, "DIR", "working directory of the launched program", .brief = "directory");
const struct hp_param hp_param_env =
    HP_PARAM("env", LABELS, "NAME=VALUE", "environment variable to add for the launched program",
             .brief = "variables to add");
const struct hp_param hp_param_no_store = HP_FLAG("no_store", "do not store the run");
const struct hp_param hp_param_labels =
    HP_PARAM("labels", LABELS, "KEY=VALUE", "label to store with the run", .flag = "label",
             .letter = 'L', .brief = "to store with it");

// The default sweeps the cycle of work at any round rate, from 50 Hz to 20 kHz, within 100 samples.
// At 999 Hz that takes a second for a 1 kHz cycle.
const struct hp_param hp_param_frequency =
    HP_PARAM("frequency", INTEGER, "HZ", "samples per second of CPU time; raise it for short runs",
             .argument = "frequency_hz", .letter = 'F', .known_by_letter = true, .fallback = "971",
             .least = 1, .most = 100000, .brief = "samples a second");
const struct hp_param hp_param_event = HP_PARAM(
    "event", STRING, "EVENT",
    "events to sample, with commas, by perf's or libpfm4's names; by default cycles, or "
    "cpu-clock without a PMU",
    .letter = 'e', .known_by_letter = true, .joins = true, .brief = "perf's names, with commas");
const struct hp_param hp_param_repeat =
    HP_PARAM("repeat", INTEGER, "N",
             "record this many times, so that a comparison knows the noise; 5 is usually enough",
             .fallback = "1", .least = 1, .most = 1000, .brief = "runs, to know the noise");
const struct hp_param hp_param_warmup_runs = HP_PARAM(
    "warmup_runs", INTEGER, "N", "run the program this many times first, and keep nothing of them",
    .flag = "warmup", .most = 1000);
const struct hp_param hp_param_no_waits =
    HP_FLAG("no_waits", "do not find where threads wait, nor for what", .brief = "leave out waits");
const struct hp_param hp_param_interpreter_frames =
    HP_FLAG("interpreter_frames", "show the interpreter's own C functions among Python's",
            .brief = "show Python's C frames");
const struct hp_param hp_param_no_node_options = HP_FLAG(
    "no_node_options", "do not add the options that name JavaScript functions to NODE_OPTIONS",
    .brief = "leave NODE_OPTIONS alone");
const struct hp_param hp_param_no_switches =
    HP_FLAG("no_switches",
            "take no context-switch records: cheaper for a program that switches very often, but "
            "the run has no thread times");
const struct hp_param hp_param_no_topdown =
    HP_FLAG("no_topdown", "do not count the top-down summary");
const struct hp_param hp_param_level = HP_PARAM(
    "level", INTEGER, "LEVEL", "depth of the top-down tree, 1 to 6; deeper levels need longer runs",
    .letter = 'l', .known_by_letter = true, .fallback = "2", .least = 1,
    .most = HP_TMA_DEEPEST_LEVEL, .brief = "depth of the tree");
const struct hp_param hp_param_all_metrics =
    HP_FLAG("all_metrics", "also count the Info_* and Bottleneck_* metrics, as level 6 does");
const struct hp_param hp_param_by_function =
    HP_FLAG("by_function", "also give levels 1 and 2 for each hot function and its lines");
const struct hp_param hp_param_file =
    HP_PARAM("file", STRING, "FILE",
             "a perf.data file, a Perfetto trace or a saved run; - is standard input",
             .argument = "path", .positional = true, .required = true);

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
                   .cgroup = hp_arg_text(call, &hp_param_cgroup),
                   .without_children = hp_arg_flag(call, &hp_param_no_children),
                   .follows = hp_arg_flag(call, &hp_param_follow),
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
                               .no_store = hp_arg_flag(call, &hp_param_no_store)};
}

struct hp_record_options hp_record_options_of(struct hp_call *call)
{
    double rate_hz = hp_arg_number(call, &hp_param_frequency);
    bool is_default_rate = rate_hz == strtod(hp_param_frequency.fallback, NULL);
    return (struct hp_record_options){
        .subject = hp_subject_of(call),
        .pipeline = {.sampler = {hp_arg_text(call, &hp_param_event), .rate_hz = rate_hz,
                                 hp_arg_flag(call, &hp_param_no_switches) ? HP_NO_SCHEDULING
                                 : hp_arg_flag(call, &hp_param_no_waits)  ? HP_SWITCHES
                                                                          : HP_SWITCHES_AND_WAITS,
                                 is_default_rate ? HP_FASTER_RATE : HP_CPU_CLOCKS},
                     .with_topdown = !hp_arg_flag(call, &hp_param_no_topdown),
                     .shows_interpreter = hp_arg_flag(call, &hp_param_interpreter_frames)},
        .leaves_node_alone = hp_arg_flag(call, &hp_param_no_node_options),
        .repeats = fmax(hp_arg_number(call, &hp_param_repeat), 1),
        .warmups = fmax(hp_arg_number(call, &hp_param_warmup_runs), 0),
    };
}

struct hp_collect_options hp_collect_options_of(struct hp_call *call)
{
    return (struct hp_collect_options){hp_subject_of(call), hp_arg_number(call, &hp_param_level),
                                       hp_arg_flag(call, &hp_param_all_metrics),
                                       hp_arg_flag(call, &hp_param_by_function)};
}
