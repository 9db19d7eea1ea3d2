// `compare`.
#include "cli/commands/commands.h"
#include "measure/pairs/params.h"
#include "report/params.h"

static struct hp_error *find_runs(struct hp_call *call, struct hp_outcome *outcome)
{
    bool a = hp_arg(call, &hp_param_run_a), b = hp_arg(call, &hp_param_run_b),
         labelled_a = hp_arg(call, &hp_param_label_a), labelled_b = hp_arg(call, &hp_param_label_b);
    if (hp_arg(call, &hp_param_command_a) || hp_arg(call, &hp_param_command_b))
        return a || labelled_a || labelled_b
                   ? hp_error_create(HP_ERROR_USAGE,
                                     "give two commands or two stored runs, not both")
                   : hp_pairs_of_call(call, &outcome->baseline, &outcome->run);
    if (hp_arg_flag(call, &hp_param_together) || hp_arg(call, &hp_param_prepare) ||
        hp_arg(call, &hp_param_input))
        return hp_error_create(
            HP_ERROR_USAGE, "{together}, {prepare} and {input} need {command_a} and {command_b}");
    if ((a && labelled_a) || (b && labelled_b))
        return hp_error_create(HP_ERROR_USAGE,
                               "give each run by its id or by its labels, not both");
    if (!a && !(labelled_a && labelled_b))
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "two runs are needed"),
                             "give RUN_A RUN_B ({list} shows ids), both --label-a and --label-b, "
                             "or commands with --run-a and --run-b");
    return hp_runs_load_pair(call, &outcome->baseline, &outcome->run);
}

static struct hp_error *compare(struct hp_command_run *run)
{
    struct hp_call *call = &run->call;
    struct hp_compare_options options = hp_compare_options_of(call);
    HP_TRY(hp_gate_check(options.gate));
    HP_TRY(find_runs(call, &run->outcome));
    return hp_compare(run->outcome.baseline, run->outcome.run, &options, &(enum hp_compared){0},
                      &run->outcome.answer);
}

const struct hp_command hp_compare_command = {
    .name = "compare",
    .summary = "say whether a change helped, from two commands or two stored runs",
    .params =
        HP_PARAMS(&hp_param_run_a, &hp_param_run_b, &hp_param_label_a, &hp_param_label_b,
                  &hp_param_filter_process, &hp_param_compare_by, &hp_param_of_event,
                  &hp_param_thread, &hp_param_own, HP_STRETCH_PARAMS, &hp_param_compare_threshold,
                  &hp_param_fail_above, &hp_param_gate, &hp_param_top, &hp_param_command_a,
                  &hp_param_command_b, HP_PAIR_PARAMS, HP_KEEP_PARAMS),
    .formats = HP_IN(CSV) | HP_IN(HTML) | HP_IN(MARKDOWN),
    .run = compare,
};
