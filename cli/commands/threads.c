// `threads`.
#include "report/threads/threads.h"
#include "cli/commands/commands.h"
#include "measure/import/trace.h"
#include "report/params.h"
#include "store/runs.h"

static const struct hp_param source_param =
    HP_PARAM("source", STRING, "RUN|TRACE",
             "a stored run (by default the last), a Perfetto trace, or ftrace or atrace text",
             .positional = true);
static const struct hp_param no_frequency_param =
    HP_FLAG("no_frequency", "leave out the CPUs' frequencies");

static struct hp_error *answer(struct hp_command_run *run, const struct hp_threads_options *options)
{
    HP_TRY(
        hp_trace_or_run(options->source, hp_arg_text(&run->call, &hp_param_db), &run->outcome.run));
    HP_TRY(hp_threads(run->outcome.run, options, &run->outcome.answer));
    return run->format == HP_FORMAT_JSON
               ? NULL
               : hp_error_context(hp_trace_require_threads(run->outcome.run), "%s",
                                  run->outcome.run->command);
}

// As JSON, a failure is told inside the envelope.
static struct hp_error *threads(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    const struct hp_threads_options options = {
        hp_arg_text(call, &source_param), hp_arg_text(call, &hp_param_threads_of),
        hp_arg_text(call, &hp_param_group_by), !hp_arg_flag(call, &no_frequency_param),
        hp_scope_of(call)};
    HP_AUTO(hp_error) struct hp_error *error = answer(run, &options);
    if (!error || run->format != HP_FORMAT_JSON)
        return HP_MOVE(error);
    hp_answer_destroy(run->outcome.answer);
    run->outcome.answer =
        hp_answer_plain(hp_threads_failure(&options, error, &hp_cli_wording), "%s", "");
    run->outcome.answer->failed = true;
    return NULL;
}

const struct hp_command hp_threads_command = {
    .name = "threads",
    .summary = "show how each thread used the CPUs, in a run or a trace",
    .details = "With --json the answer is the envelope of perfetto-mcp's cpu_utilization_profiler.",
    .params = HP_PARAMS(&source_param, &hp_param_threads_of, &hp_param_group_by, HP_STRETCH_PARAMS,
                        &no_frequency_param, &hp_param_top, &hp_param_db),
    .formats = HP_IN(CSV) | HP_IN(HTML),
    .run = threads,
};
