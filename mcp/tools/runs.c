#include "mcp/tools/runs.h"

#include "base/text.h"
#include "mcp/tools/params.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "measure/labels.h"

static const struct hp_param param_limit = {
    .name = "limit",
    .type = HP_PARAM_INTEGER,
    .fallback = "20",
    .least = 1,
    .most = 10000,
    .help = "the most runs to give",
};

void hp_tool_trim_runs(const cJSON *rows)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        cJSON *labels = hp_json_get(row, "labels");
        for (cJSON *label = cJSON_GetArrayItem(labels, 0), *next; label; label = next) {
            next = label->next;
            if (hp_label_is_automatic(label->string) && !hp_starts_with(label->string, "git_"))
                cJSON_Delete(cJSON_DetachItemViaPointer(labels, label));
        }
    }
}

static struct hp_error *list_runs(const struct hp_call *call, struct hp_result *result)
{
    int limit = hp_json_number(call->args, param_limit.name);
    HP_AUTO(cJSON) cJSON *fixed = hp_tool_time_window(call);
    hp_json_add_number(fixed, "limit", limit + 1); // to know whether there are more
    HP_TRY(hp_tool_delegate(call, "list", fixed, "runs", result));
    cJSON *rows = hp_json_get(result->data, "runs");
    if (cJSON_GetArraySize(rows) > limit) {
        cJSON_DeleteItemFromArray(rows, limit);
        hp_tool_note_cut(result, "older runs; list_profiling_runs with a larger limit gives more");
    }
    hp_tool_trim_runs(rows);
    if (rows->child)
        hp_tool_say(result, "%d run(s); the newest is %s, of %s.", cJSON_GetArraySize(rows),
                    hp_json_text(rows->child, "run_id"), hp_json_text(rows->child, "process_name"));
    else
        hp_tool_say(result, "No runs found. A last_hours of 0 looks at runs of any age.");
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    return (hp_json_get(view->data, "runs")->child ? hp_tool_write_text : hp_tool_write_brief)(view,
                                                                                               out);
}

static const struct hp_op list_tool = {
    .tool = "list_profiling_runs",
    .order = 1400,
    .title = "List runs",
    .summary = "List stored runs of every kind, newest first.",
    .details = "Labels that describe the machine can be filtered by, but are not shown.",
    .params = HP_PARAMS(&hp_tool_param_process_filter, &hp_tool_param_label_filter,
                        &hp_tool_param_last_hours, &param_limit),
    .fields = HP_FIELDS({"runs", HP_FIELD_OBJECTS,
                         "run_id, started_at, kind, process_name, command, duration, labels"}),
    .run = list_runs,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, list_tool)
