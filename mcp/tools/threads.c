// perfetto-mcp's tool, whose text is a JSON envelope whether or not it succeeds.
#include "base/text.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "measure/runs.h"
#include "report/threads/envelope.h"

static const struct hp_param param_trace_path = {
    .name = "trace_path",
    .help = "a Perfetto trace on the server's machine; give this or run_id",
};
static const struct hp_param param_process_name = {
    .name = "process_name",
    .required = true,
    .help = "a case-sensitive glob on the whole process name; * is every process",
};
static const struct hp_param param_group_by = {
    .name = "group_by",
    .fallback = "thread",
    .help = "thread or process",
};
static const struct hp_param param_frequency = {
    .name = "include_frequency_analysis",
    .type = HP_PARAM_FLAG,
    .fallback = "true",
    .help = "add the CPUs' clock frequencies, if the trace has them",
};
static const struct hp_param param_run_id = {
    .name = "run_id",
    .help = "a stored run, or last, in place of a trace",
};

static void say_busiest(struct hp_result *result)
{
    const cJSON *answer = hp_json_get(result->data, "result");
    const cJSON *summary = hp_json_get(answer, "summary");
    const cJSON *busiest = cJSON_GetArrayItem(hp_json_get(answer, "threads"), 0);
    if (!busiest) {
        hp_tool_say(result, "No thread of a matching process ran.");
        return;
    }
    hp_tool_say(result, "%.0f thread(s) used %.1f%% of one CPU.",
                hp_json_number(summary, "threadsCount"),
                hp_json_number(summary, "cpuPercentOfTrace"));
    const char *name = hp_json_string(busiest, "threadName");
    hp_tool_say(result, "The busiest is %s, with %.1f%%.", name ? name : "unnamed",
                hp_json_number(busiest, "cpuPercent"));
}

static struct hp_error *profile_utilisation(const struct hp_call *call, struct hp_result *result)
{
    const char *trace = hp_tool_string(call, &param_trace_path);
    const char *run = hp_tool_string(call, &param_run_id);
    if (!trace == !run)
        return hp_error_create(HP_ERROR_USAGE, "give either trace_path or run_id");
    HP_AUTO(cJSON) cJSON *args = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(args, hp_param_db.name, call->database);
    struct hp_threads_query query = {
        .source = trace ? trace : run,
        .process = hp_json_text(call->args, param_process_name.name),
        .group_by = hp_json_text(call->args, param_group_by.name),
        .with_frequency = hp_json_bool(call->args, param_frequency.name),
    };
    cJSON_Delete(result->data);
    result->data =
        hp_threads_envelope(&(struct hp_call){.args = args, .progress = call->progress}, &query);
    result->failed = !hp_json_bool(result->data, "success");
    if (!result->failed)
        say_busiest(result);
    return NULL;
}

// Indented by two spaces. Every tab that cJSON prints is layout, since strings escape theirs.
static void write_indented(const cJSON *json, FILE *out)
{
    HP_AUTO_FREE char *text = hp_json_print(json, true);
    for (const char *at = text; *at; at++) {
        if (*at == '\t')
            fputs(at[-1] == ':' ? " " : "  ", out);
        else
            fputc(*at, out);
    }
}

static struct hp_error *write_envelope(const struct hp_view *view, FILE *out)
{
    write_indented(view->result->data, out);
    return NULL;
}

static char *describe_failure(const cJSON *args, const struct hp_error *error)
{
    const char *process = hp_json_text(args, param_process_name.name);
    HP_AUTO(cJSON) cJSON *envelope = hp_allocated(cJSON_CreateObject());
    hp_json_add_format(envelope, "processName", "%.500s", *process ? process : "not-specified");
    hp_json_add_format(envelope, "tracePath", "%.500s", hp_json_text(args, param_trace_path.name));
    hp_json_add_bool(envelope, "success", false);
    cJSON *failure = hp_json_add_object(envelope, "error");
    hp_json_add_string(failure, "code",
                       error->code == HP_ERROR_USAGE ? "INVALID_PARAMETERS" : "INTERNAL_ERROR");
    HP_AUTO_FREE char *why = hp_tool_describe_error(error);
    hp_json_add_string(failure, "message", why);
    hp_json_add_object(envelope, "result");

    char *text = NULL;
    size_t size;
    FILE *out = hp_allocated(open_memstream(&text, &size));
    write_indented(envelope, out);
    fclose(out);
    return text;
}

static const struct hp_op utilisation_tool = {
    .tool = "cpu_utilization_profiler",
    .order = 1150,
    .title = "CPU use by thread",
    .summary = "Say how much CPU each thread of a process used and how it was scheduled, from a "
               "Perfetto trace or a stored run.",
    .details = "100% is one CPU for the whole trace.",
    .params = HP_PARAMS(&param_trace_path, &param_process_name, &param_group_by, &param_frequency,
                        &param_run_id),
    .fields = HP_FIELDS({"success", HP_FIELD_FLAG, "whether there is a result"},
                        {"result", HP_FIELD_OBJECT, "summary, threads (busiest first), frequency"}),
    .effects = HP_EFFECT_CALLER_PATHS,
    .describe_failure = describe_failure,
    .run = profile_utilisation,
    .render = {[HP_FORMAT_TEXT] = write_envelope},
};
HP_REGISTER(hp_op, utilisation_tool)
