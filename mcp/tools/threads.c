// perfetto-mcp's tool, whose text is a JSON envelope whether or not it succeeds.
#include "report/threads/threads.h"
#include "mcp/fit.h"
#include "mcp/tools/tools.h"
#include "measure/import/trace.h"
#include "report/figures.h"
#include "store/runs.h"

static const struct hp_param param_trace_path =
    HP_PARAM("trace_path", STRING, NULL, "a Perfetto trace or ftrace text");
static const struct hp_param param_frequency =
    HP_FLAG("include_frequency_analysis", "add CPU frequencies", .fallback = "true");

static struct hp_threads_options options_of(const struct hp_call *call)
{
    const char *trace = hp_arg_text(call, &param_trace_path);
    return (struct hp_threads_options){trace ? trace : hp_arg_text(call, &hp_param_run),
                                       hp_arg_text(call, &hp_param_threads_of),
                                       hp_arg_text(call, &hp_param_group_by),
                                       hp_arg_flag(call, &param_frequency), hp_scope_of(call)};
}

static struct hp_error *profile_utilisation(struct hp_reply *reply)
{
    const struct hp_call *call = &reply->call;
    if (!hp_arg(call, &param_trace_path) == !hp_arg(call, &hp_param_run))
        return hp_error_create(HP_ERROR_USAGE, "give either trace_path or run_id");
    struct hp_threads_options options = options_of(call);
    HP_TRY(hp_trace_or_run(options.source, hp_arg_text(call, &hp_param_db), &reply->outcome.run));
    HP_TRY(hp_threads(reply->outcome.run, &options, &reply->outcome.answer));
    const struct hp_threads *answer = (const struct hp_threads *)reply->outcome.answer;
    const struct hp_utilisation *utilisation = answer->utilisation;
    if (!utilisation->threads.count) {
        hp_tool_say(reply, "No thread of a matching process ran.");
        return NULL;
    }
    const struct hp_thread_use *busiest = utilisation->threads.items;
    hp_tool_say(reply, "%zu thread(s) used %.1f%% of one CPU. The busiest is %s, with %.1f%%.",
                utilisation->threads.count,
                hp_ratio_pct(answer->runtime_ns, utilisation->window_ns),
                busiest->name ? busiest->name : "unnamed",
                hp_ratio_pct(hp_runtime_ns(busiest), utilisation->window_ns));
    return NULL;
}

static char *describe_failure(const struct hp_call *call, const struct hp_error *error,
                              const struct hp_wording *wording)
{
    struct hp_threads_options options = options_of(call);
    HP_AUTO_FREE char *source = hp_format("%.500s", options.source ? options.source : ""),
                      *process = hp_format("%.500s", options.process ? options.process : "");
    HP_AUTO(cJSON)
    cJSON *envelope = hp_threads_failure(&(struct hp_threads_options){source, .process = process},
                                         error, wording);
    return hp_json_print(envelope, true);
}

const struct hp_tool hp_utilisation_tool = {
    .name = "cpu_utilization_profiler",
    .title = "CPU use by thread",
    .summary = "Give each thread's CPU use and scheduling, from a trace or a stored run.",
    .details = "100% is one CPU for the whole trace.",
    .params = HP_PARAMS(
        &param_trace_path,
        HP_LIKE(hp_param_threads_of, .required = true, .help = "a case-sensitive glob; * is all"),
        &hp_param_group_by, &param_frequency, HP_LIKE(hp_param_run, .help = "in place of a trace"),
        HP_STRETCH_PARAMS),
    .keys = HP_KEYS({"success", HP_KEY_FLAG, "whether there is a result"},
                    {"result", HP_KEY_OBJECT, "summary, threads (busiest first), frequency"}),
    .effects = HP_EFFECT_CALLER_PATHS,
    .run = profile_utilisation,
    .text_is_json = true,
    .describe_failure = describe_failure,
};
