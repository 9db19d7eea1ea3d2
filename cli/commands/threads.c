// `hotprof threads`.
#include <math.h>

#include "measure/runs.h"
#include "report/run/report.h"
#include "report/threads/result.h"
#include "report/threads/text.h"

enum {
    TEXT_ROWS = 20
};

static const struct hp_param source_param = {
    .name = "source",
    .positional = true,
    .placeholder = "RUN|TRACE",
    .help = "a stored run (by default the last), or a Perfetto trace",
};
static const struct hp_param process_param = {
    .name = "process",
    .letter = 'p',
    .placeholder = "GLOB",
    .help = "only processes whose whole name matches; * ? [a-c] [^a] as in SQLite's GLOB",
};
static const struct hp_param group_by_param = {
    .name = "group_by",
    .fallback = "thread",
    .placeholder = "thread|process",
    .help = "what a row stands for",
};
static const struct hp_param no_frequency_param = {
    .name = "no_frequency", .type = HP_PARAM_FLAG, .help = "leave out the CPUs' frequencies"};

static struct hp_threads_query query_of(const struct hp_call *call)
{
    double top = hp_json_number(call->args, hp_param_top.name);
    return (struct hp_threads_query){
        .source = hp_json_string(call->args, source_param.name),
        .process = hp_json_string(call->args, process_param.name),
        .group_by = hp_json_string(call->args, group_by_param.name),
        .with_frequency = !hp_json_bool(call->args, no_frequency_param.name),
        .most_rows = !isnan(top)                      ? top
                     : call->format == HP_FORMAT_TEXT ? TEXT_ROWS
                                                      : 0,
    };
}

// The page is drawn from the run, so that must hold just the threads asked for.
static void narrow_run(struct hp_threads_source *source, const struct hp_threads_query *query)
{
    struct hp_utilisation *utilisation = source->utilisation;
    size_t kept = 0;
    HP_EACH (thread, utilisation->threads) {
        if (hp_threads_query_selects(query, utilisation, thread))
            utilisation->threads.items[kept++] = *thread;
        else
            free(thread->cpus.items);
    }
    utilisation->threads.count = kept;
    hp_utilisation_save(utilisation, source->run);
}

static struct hp_error *run_threads(const struct hp_call *call, struct hp_result *result)
{
    struct hp_threads_query query = query_of(call);
    cJSON_Delete(HP_MOVE(result->data));
    if (call->format == HP_FORMAT_JSON) {
        result->data = hp_threads_envelope(call, &query);
        result->exit_status = hp_json_bool(result->data, "success") ? EXIT_SUCCESS : EXIT_FAILURE;
        return NULL;
    }
    HP_SCOPED(hp_threads_source_deinit) struct hp_threads_source source = {0};
    HP_TRY(hp_threads_query_open(call, &query, &source));
    HP_TRY(hp_error_context(hp_threads_source_require_rows(&source), "%s", source.run->command));
    result->data = hp_threads_envelope_of(&source, &query);
    if (call->format == HP_FORMAT_HTML) {
        narrow_run(&source, &query);
        result->run = HP_MOVE(source.run);
    }
    return NULL;
}

static const struct hp_op threads_op = {
    .command = "threads",
    .order = 50,
    .summary = "show how each thread used the CPUs, in a run or a Perfetto trace",
    .details = "With --json the answer is the envelope of perfetto-mcp's cpu_utilization_profiler.",
    .params = HP_PARAMS(&source_param, &process_param, &group_by_param, &no_frequency_param,
                        &hp_param_top, &hp_param_db),
    .effects = HP_EFFECT_CALLER_PATHS,
    .run = run_threads,
    .render = {[HP_FORMAT_TEXT] = hp_threads_write_text,
               [HP_FORMAT_CSV] = hp_threads_write_csv,
               [HP_FORMAT_HTML] = hp_report_write_html},
};
HP_REGISTER(hp_op, threads_op)
