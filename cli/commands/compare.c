// `compare`.
#include "cli/commands/commands.h"
#include "report/params.h"
#include "store/runs.h"

static struct hp_error *compare(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    bool a = hp_arg(call, &hp_param_run_a), b = hp_arg(call, &hp_param_run_b),
         labelled_a = hp_arg(call, &hp_param_label_a), labelled_b = hp_arg(call, &hp_param_label_b);
    if ((a && labelled_a) || (b && labelled_b))
        return hp_error_create(HP_ERROR_USAGE,
                               "give each run by its id or by its labels, not both");
    if (!a && !(labelled_a && labelled_b))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "two runs are needed"),
            "give RUN_A RUN_B ({list} shows ids), or both --label-a and --label-b");
    HP_TRY(hp_runs_load_pair(call, &run->outcome.baseline, &run->outcome.run));
    struct hp_compare_options options = hp_compare_options_of(call);
    return hp_compare(run->outcome.baseline, run->outcome.run, &options, &(enum hp_compared){0},
                      &run->outcome.answer);
}

const struct hp_command hp_compare_command = {
    .name = "compare",
    .summary = "say whether a change helped, from two stored runs",
    .params = HP_PARAMS(&hp_param_run_a, &hp_param_run_b, &hp_param_label_a, &hp_param_label_b,
                        &hp_param_filter_process, &hp_param_compare_by, &hp_param_of_event,
                        &hp_param_thread, HP_STRETCH_PARAMS, &hp_param_threshold,
                        &hp_param_fail_above, &hp_param_top, &hp_param_db),
    .formats = HP_IN(CSV) | HP_IN(HTML),
    .run = compare,
};
