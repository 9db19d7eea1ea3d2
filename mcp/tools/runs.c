// The tool that lists stored runs.
#include "store/runs.h"
#include "base/text.h"
#include "mcp/tools/tools.h"
#include "report/list.h"

const struct hp_param hp_tool_param_last_hours =
    HP_PARAM("last", NUMBER, NULL, "age limit; 0 is none", .argument = "last_hours",
             .fallback = "24", .most = 1e8);

struct hp_run_filter hp_tool_filter(const struct hp_call *call)
{
    struct hp_run_filter filter = hp_runs_filter(call);
    filter.max_age_seconds *= 3600;
    return filter;
}

void hp_tool_trim_runs(const struct hp_reply *reply, struct hp_view *view, cJSON *data)
{
    (void)reply, (void)view;
    HP_EACH_JSON (row, hp_json_get(data, "runs")) {
        cJSON *labels = hp_json_get(row, "labels");
        for (cJSON *label = cJSON_GetArrayItem(labels, 0), *next; label; label = next) {
            next = label->next;
            if (hp_label_is_automatic(label->string) && !hp_starts_with(label->string, "git_"))
                cJSON_Delete(cJSON_DetachItemViaPointer(labels, label));
        }
    }
}

static const struct hp_param param_limit = HP_PARAM("limit", INTEGER, NULL, "the most runs to give",
                                                    .fallback = "20", .least = 1, .most = 10000);

static struct hp_error *list_runs(struct hp_reply *reply)
{
    size_t limit = hp_arg_number(&reply->call, &param_limit);
    struct hp_run_filter filter = hp_tool_filter(&reply->call);
    filter.limit = limit + 1; // to know whether there are more
    hp_run_list *runs = &reply->outcome.found;
    HP_TRY(hp_runs_find(hp_arg_text(&reply->call, &hp_param_db), filter, runs));
    reply->outcome.answer = hp_list(runs, limit, filter.max_age_seconds > 0);
    if (runs->count > limit)
        HP_PUSH(reply->cuts,
                hp_strdup("older runs; list_profiling_runs with a larger limit gives more"));
    if (runs->count)
        hp_tool_say(reply, "%zu run(s); the newest is %s, of %s.", HP_MIN(runs->count, limit),
                    runs->items[0]->id, runs->items[0]->process_name);
    else
        hp_tool_say(reply, "No runs found.");
    return NULL;
}

const struct hp_tool hp_list_tool = {
    .name = "list_profiling_runs",
    .title = "List runs",
    .summary = "List stored runs of every kind, newest first.",
    .details = "Labels that describe the machine can be filtered by, but are not shown.",
    .params = HP_PARAMS(&hp_param_filter_process, &hp_param_filter_labels,
                        &hp_tool_param_last_hours, &param_limit),
    .keys = HP_KEYS({"runs", HP_KEY_OBJECTS,
                     "run_id, started_at, kind, process_name, command, duration, labels"}),
    .run = list_runs,
    .trim = hp_tool_trim_runs,
};
