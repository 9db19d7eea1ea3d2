// `hotprof import`.
#include "measure/import/importer.h"
#include "measure/runs.h"
#include "report/run/report.h"
#include "report/scope.h"

static const struct hp_param file_param = {
    .name = "file",
    .positional = true,
    .required = true,
    .placeholder = "FILE",
    .help = "a perf.data file, a Perfetto trace or a saved run; - is standard input",
};

static struct hp_error *import(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_import_file(call, hp_json_string(call->args, file_param.name), &result->run));
    hp_runs_keep(call, result->run);
    return hp_report_build(call, result->run, result->data);
}

static const struct hp_op import_op = {
    .command = "import",
    .order = 90,
    .summary = "read a perf.data file, a Perfetto trace or a saved run, store it and report on it",
    .params = HP_PARAMS(&file_param, HP_REPORT_PARAMS, HP_KEEP_PARAMS),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_STORES,
    .run = import,
    .render = {HP_REPORT_RENDERERS},
};
HP_REGISTER(hp_op, import_op)
