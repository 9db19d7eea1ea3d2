// `hotprof record`, which is also what plain `hotprof PROGRAM` does.
#include "ops/record/pipeline.h"
#include "ops/report/report.h"
#include "ops/target_args.h"

static struct hp_error *record(const struct hp_call *call, struct hp_result *result)
{
    bool interrupted;
    HP_TRY(hp_pipeline_record(call, &result->run, &result->exit_status, &interrupted));
    return hp_report_build(call, result->run, result->data);
}

static const struct hp_op record_op = {
    .command = "record",
    .order = 10,
    .summary = "sample a program, a running process or the system, and report its hotspots",
    .params = HP_PARAMS(HP_TARGET_PARAMS, &hp_param_frequency, &hp_param_event, &hp_param_top),
    .add_params = hp_pipeline_add_params,
    .effects = HP_EFFECT_MEASURES,
    .run = record,
    .render = {HP_REPORT_RENDERERS},
};
HP_REGISTER(hp_op, record_op)
