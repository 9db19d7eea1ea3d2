#include "measure/pairs/params.h"

#include "measure/pairs/pairs.h"

const struct hp_param hp_param_command_a =
    HP_PARAM("command_a", STRING, "CMD", "the shell command before the change, to run and compare",
             .flag = "run-a");
const struct hp_param hp_param_command_b =
    HP_PARAM("command_b", STRING, "CMD", "the shell command after it", .flag = "run-b");
const struct hp_param hp_param_together =
    HP_FLAG("together",
            "run A and B at once on the same CPUs: far sharper on a noisy machine, but "
            "for CPU time only, and they share files, ports and caches",
            .brief = "at once on the same CPUs: far sharper, CPU time only");
const struct hp_param hp_param_pair_precision = HP_PARAM(
    "pair_precision", NUMBER, "PCT", "stop once CPU time is known to within this percentage",
    .flag = "precision", .argument = "precision_pct", .fallback = "1", .least = 0.01, .most = 100);
const struct hp_param hp_param_max_time = HP_PARAM(
    "max_time", DURATION, "TIME", "start no further pair after this long, once there are three",
    .argument = "max_seconds", .fallback = "30", .least = 0.001);
const struct hp_param hp_param_prepare =
    HP_PARAM("prepare", STRING, "CMD", "a shell command to run unmeasured before each");
const struct hp_param hp_param_input =
    HP_PARAM("input", STRING, "FILE", "standard input for each; by default none");
const struct hp_param hp_param_show_output = HP_FLAG("show_output", "show what the commands print");
// Five times a recording's, since a function's change rests on its count of samples.
const struct hp_param hp_param_pair_frequency = HP_PARAM(
    "frequency", INTEGER, "HZ", "samples per second of CPU time", .argument = "frequency_hz",
    .letter = 'F', .known_by_letter = true, .fallback = "4861", .least = 1, .most = 100000);

struct hp_error *hp_pairs_of_call(struct hp_call *call, struct hp_run **a, struct hp_run **b)
{
    struct hp_record_options recording = hp_record_options_of(call);
    recording.pipeline.with_topdown = false;
    struct hp_pairs_options options = {
        {hp_arg_text(call, &hp_param_command_a), hp_arg_text(call, &hp_param_command_b)},
        hp_arg_text(call, &hp_param_prepare),
        {NULL, recording.subject.target.launch, recording.pipeline,
         hp_arg_text(call, &hp_param_input), hp_arg_flag(call, &hp_param_show_output)},
        hp_arg_flag(call, &hp_param_together),
        hp_arg_number(call, &hp_param_pair_precision),
        hp_arg_number(call, &hp_param_max_time),
        call->run_id,
        call->progress,
    };
    if (!options.commands[0] || !options.commands[1] || !*options.commands[0] ||
        !*options.commands[1])
        return hp_error_create(HP_ERROR_USAGE, "both {command_a} and {command_b} need a command");
    HP_TRY(hp_record_pairs(&options, a, b));
    hp_keep(hp_keeping_of(call), *a);
    hp_keep(hp_keeping_of(call), *b);
    return NULL;
}
