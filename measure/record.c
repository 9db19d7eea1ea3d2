// `hotprof record`, which is also what plain `hotprof PROGRAM` does.
#include <math.h>

#include "measure/params.h"
#include "measure/pipeline.h"
#include "measure/runs.h"
#include "profile/repeats.h"
#include "report/run/report.h"

static const struct hp_param repeat_param = {
    .name = "repeat",
    .type = HP_PARAM_INTEGER,
    .fallback = "1",
    .least = 1,
    .most = 1000,
    .placeholder = "N",
    .help = "record this many times, so that `compare` knows the spread between runs",
};

struct repetition {
    const struct hp_call *call;
    int done, count;
};

static void report_repetition(void *context, double done, double total, const char *message)
{
    (void)done;
    (void)total;
    const struct repetition *repetition = context;
    if (message)
        hp_call_progress(repetition->call, repetition->done, repetition->count, "run %d of %d, %s",
                         repetition->done + 1, repetition->count, message);
}

static struct hp_error *record_repeatedly(const struct hp_call *call, struct hp_result *result)
{
    struct repetition repetition = {call, 0, hp_json_number(call->args, repeat_param.name)};
    struct hp_call each = *call;
    if (repetition.count > 1 && !hp_json_get(call->args, hp_param_command.name) &&
        !hp_json_get(call->args, hp_param_duration.name))
        return hp_error_create(HP_ERROR_USAGE, "--repeat needs a program to launch, or -d");
    if (repetition.count > 1)
        each.progress = (struct hp_progress){report_repetition, &repetition};

    bool stop;
    HP_TRY(hp_pipeline_record(&each, &result->run, &result->exit_status, &stop));
    for (repetition.done = 1; repetition.done < repetition.count; repetition.done++) {
        // A run that failed or was interrupted did other work, and would spoil the mean.
        bool failed = result->exit_status && result->run->ending != HP_ENDING_TIME_LIMIT;
        HP_AUTO(hp_run) struct hp_run *next = NULL;
        HP_AUTO(hp_error)
        struct hp_error *error =
            stop || failed ? NULL : hp_pipeline_record(&each, &next, &result->exit_status, &stop);
        if (!next || stop || (result->exit_status && next->ending != HP_ENDING_TIME_LIMIT)) {
            hp_json_add_format(result->run->warnings, NULL, "This holds only %d of %d repeats: %s.",
                               repetition.done, repetition.count,
                               error  ? error->message
                               : stop ? "recording was interrupted"
                                      : "the program failed");
            break;
        }
        hp_run_add_repeat(result->run, next);
    }
    hp_call_progress_end(call);
    return NULL;
}

static struct hp_error *record(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(record_repeatedly(call, result));
    hp_runs_keep(call, result->run);
    return hp_report_build(call, result->run, result->data);
}

static const struct hp_op record_op = {
    .command = "record",
    .order = 10,
    .summary = "sample a program, a running process or the system, and report its hotspots",
    .params = HP_PARAMS(HP_TARGET_PARAMS, &hp_param_frequency, &hp_param_event, &repeat_param,
                        HP_KEEP_PARAMS, &hp_param_top),
    .add_params = hp_pipeline_add_params,
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = record,
    .render = {HP_REPORT_RENDERERS},
};
HP_REGISTER(hp_op, record_op)
