// `hotprof report`.
#include "report/run/report.h"
#include "measure/runs.h"

static struct hp_error *report(const struct hp_call *call, struct hp_result *result)
{
    const struct hp_run_filter sampled = {.with_profile = true};
    HP_TRY(
        hp_runs_load(call, hp_json_string(call->args, hp_param_run.name), &sampled, &result->run));
    return hp_report_build(call, result->run, result->data);
}

static const struct hp_op report_op = {
    .command = "report",
    .order = 30,
    .summary = "show a stored run's hotspots, a function's callers and callees, or the call tree",
    .details =
        "Percentages are of all the run's CPU time, whatever part of it is shown. "
        "`-o page.html` writes a flame graph, and `-o cpu.pprof` a file for `go tool pprof`.",
    .params = HP_PARAMS(&hp_param_run, HP_REPORT_PARAMS, &hp_param_db),
    .run = report,
    .render = {HP_REPORT_RENDERERS},
};
HP_REGISTER(hp_op, report_op)
