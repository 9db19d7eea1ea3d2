// topdown-profiler's tools for collecting and reading a top-down tree.
#include <math.h>

#include "base/text.h"
#include "mcp/tools/params.h"
#include "mcp/tools/runs.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"
#include "report/topdown/analysis.h"

#define LEVEL_PARAM(default_level)                                                                 \
    {                                                                                              \
        .name = "level", .forward = "level", .type = HP_PARAM_INTEGER,                             \
        .fallback = (default_level), .least = 1, .most = 6, .help = "depth of the top-down tree",  \
    }

static const struct hp_param param_process_name = {
    .name = "process_name",
    .required = true,
    .help = "the name or pid of a running process; with launch, the program to run",
};
static const struct hp_param param_collect_level = LEVEL_PARAM("2");
static const struct hp_param param_funnel_level = LEVEL_PARAM("3");
static const struct hp_param param_duration = {
    .name = "duration_seconds",
    .forward = "duration",
    .type = HP_PARAM_DURATION,
    .fallback = "30",
    .least = 0.001,
    .help = "how long to count; a launched program is ended then",
};
static const struct hp_param param_system_wide = {
    .name = "system_wide",
    .forward = "system_wide",
    .type = HP_PARAM_FLAG,
    .fallback = "false",
    .help = "count on every CPU, which needs privileges",
};
static const struct hp_param param_launch = {
    .name = "launch",
    .type = HP_PARAM_FLAG,
    .fallback = "false",
    .help = "run process_name as a program, in place of attaching to it",
};
static const struct hp_param param_arguments = {
    .name = "executable_arguments",
    .type = HP_PARAM_LIST,
    .help = "with launch, the program's arguments",
};
static const struct hp_param param_run_id = {
    .name = "run_id",
    .forward = "run_id",
    .help = "a run's id or a unique prefix; by default the newest top-down run that matches",
};
static const struct hp_param param_min_percentage = {
    .name = "min_percentage",
    .forward = "min_pct",
    .type = HP_PARAM_NUMBER,
    .fallback = "5",
    .help = "the smallest value that counts",
};
static const struct hp_param param_min_pct = {
    .name = "min_pct",
    .forward = "min_pct",
    .type = HP_PARAM_NUMBER,
    .fallback = "5",
    .help = "the smallest value that counts",
};
static const struct hp_param param_top_n = {
    .name = "top_n",
    .forward = "top_n",
    .type = HP_PARAM_INTEGER,
    .fallback = "10",
    .help = "how many bottlenecks to give; 0 is all",
};
static const struct hp_param param_node = {
    .name = "metric_name",
    .forward = "bottleneck",
    .required = true,
    .help = "a node's name, such as DRAM_Bound, or a part of its path",
};
static const struct hp_param param_metric = {
    .name = "metric_name",
    .forward = "metric",
    .required = true,
    .help = "a dotted path or a name, such as Backend_Bound.Memory_Bound or DRAM_Bound",
};

// The finding, the run's id and warnings, and the next step.
static void present_run(struct hp_result *result)
{
    const struct hp_run *run = result->run;
    HP_AUTO(cJSON)
    cJSON *ranked =
        hp_analysis_bottlenecks(run, (struct hp_ranking){.top = 1, .depth = 2, .deepest = true});
    HP_AUTO(cJSON) cJSON *funnel = hp_analysis_funnel(run, 1);
    const cJSON *worst = ranked->child;
    if (worst)
        hp_tool_say(result, "The largest loss is %s, at %.1f%s%s.",
                    hp_json_text(worst, "metric_name"), hp_json_number(worst, "value"),
                    *hp_json_text(worst, "unit") == '%' ? "" : " ", hp_json_text(worst, "unit"));
    else
        hp_tool_say(result, "No loss was measured.");
    if (!isnan(hp_json_number(funnel, "useful_work_pct")))
        hp_tool_say(result, "%.1f%% of the pipeline slots do useful work.",
                    hp_json_number(funnel, "useful_work_pct"));
    hp_json_add_string(result->data, "run_id", run->id);
    hp_json_add(result->data, "warnings", cJSON_Duplicate(run->warnings, true));
    hp_json_add_string(result->data, "next",
                       "explain_metric says what causes a node and what to try; collect_topdown "
                       "at a deeper level narrows it down.");
}

static struct hp_error *collect_topdown(const struct hp_call *call, struct hp_result *result)
{
    const char *name = hp_json_text(call->args, param_process_name.name);
    const cJSON *arguments = hp_json_get(call->args, param_arguments.name);
    bool launches = hp_json_bool(call->args, param_launch.name);
    if (!launches && cJSON_GetArraySize(arguments))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "a running process takes no arguments"),
            "set launch to run '%s'", name);
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    if (launches)
        hp_tool_add_command(fixed, name, arguments);
    else
        hp_json_add_string(fixed, "process", name);
    HP_TRY(hp_tool_delegate(call, "collect", fixed, NULL, result));
    present_run(result);
    HP_TRY(hp_tool_add_ending(result));
    if (launches || result->run->ending != HP_ENDING_TIME_LIMIT)
        hp_tool_say_ending(result);
    return NULL;
}

static const struct hp_op collect_tool = {
    .tool = "collect_topdown",
    .order = 1200,
    .title = "Collect top-down data",
    .summary = "Count why the CPU is slow for a process: the shares of pipeline slots that go to "
               "useful work, the front end, bad speculation, memory and the core.",
    .details = "It needs hardware counters (see check_machine). The run is stored.",
    .params = HP_PARAMS(&param_process_name, &param_collect_level, &param_duration,
                        &param_system_wide, &hp_tool_param_labels, &param_launch, &param_arguments,
                        &hp_tool_param_cwd, &hp_tool_param_env),
    .fields =
        HP_FIELDS(HP_ENDING_FIELDS, {"metrics", HP_FIELD_TREE,
                                     "name, path, level, value, unit; a null value has a reason"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .more = "get_funnel",
    .run = collect_topdown,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, collect_tool)

// `view` is the flag of `query` that chooses it.
static struct hp_error *query_run(const struct hp_call *call, const char *view,
                                  struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *fixed = hp_tool_time_window(call);
    hp_json_add_bool(fixed, view, true);
    HP_TRY(hp_tool_delegate(call, "query", fixed, view, result));
    if (!result->run)
        return hp_error_hint(
            hp_error_create(HP_ERROR_NOT_FOUND, "no matching run with top-down values is stored"),
            "loosen the filters, or make one with collect_topdown");
    present_run(result);
    return NULL;
}

static struct hp_error *query_bottlenecks(const struct hp_call *call, struct hp_result *result)
{
    return query_run(call, "bottlenecks", result);
}

static const struct hp_op bottlenecks_tool = {
    .tool = "query_bottlenecks",
    .order = 1210,
    .title = "Rank bottlenecks",
    .summary = "Rank the bottlenecks of the newest top-down run that matches.",
    .params =
        HP_PARAMS(&hp_tool_param_process_filter, &hp_tool_param_label_filter,
                  &hp_tool_param_last_hours, &param_min_percentage, &param_top_n, &param_run_id),
    .fields = HP_FIELDS(HP_RUN_ID_FIELD,
                        {"bottlenecks", HP_FIELD_OBJECTS,
                         "metric_name, value, unit, level, kind; shares of slots come first"}),
    .run = query_bottlenecks,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, bottlenecks_tool)

static struct hp_error *query_by_bottleneck(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *fixed = hp_tool_time_window(call);
    HP_TRY(hp_tool_delegate(call, "query", fixed, "runs", result));
    const cJSON *rows = hp_json_get(result->data, "runs"), *worst = rows->child;
    hp_tool_trim_runs(rows);
    if (worst)
        hp_tool_say(result, "%d found; the highest is %s, at %.1f in run %s of %s.",
                    cJSON_GetArraySize(rows), hp_json_text(worst, "metric_name"),
                    hp_json_number(worst, "avg_value"), hp_json_text(worst, "run_id"),
                    hp_json_text(worst, "process_name"));
    else
        hp_tool_say(result, "No runs found where %s >= %g%%.",
                    hp_json_text(call->args, param_node.name),
                    hp_json_number(call->args, param_min_pct.name));
    return NULL;
}

static const struct hp_op by_bottleneck_tool = {
    .tool = "query_by_bottleneck",
    .order = 1220,
    .title = "Find runs by bottleneck",
    .summary = "Find the stored runs in which a top-down node reaches a percentage.",
    .params = HP_PARAMS(&param_node, &param_min_pct, &hp_tool_param_label_filter,
                        &hp_tool_param_last_hours),
    .fields =
        HP_FIELDS({"runs", HP_FIELD_OBJECTS,
                   "highest first: run_id, process_name, labels, metric_name, avg_value, unit"}),
    .run = query_by_bottleneck,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, by_bottleneck_tool)

static struct hp_error *get_funnel(const struct hp_call *call, struct hp_result *result)
{
    return query_run(call, "funnel", result);
}

static const struct hp_op funnel_tool = {
    .tool = "get_funnel",
    .order = 1230,
    .title = "Pipeline slot funnel",
    .summary =
        "Show how a run's pipeline slots divide into useful work and losses, level by level.",
    .params = HP_PARAMS(&param_run_id, &hp_tool_param_process_filter, &hp_tool_param_label_filter,
                        &param_funnel_level),
    .fields = HP_FIELDS(HP_RUN_ID_FIELD, {"useful_work_pct", HP_FIELD_NUMBER, "slots that retired"},
                        {"wasted_pct", HP_FIELD_NUMBER, "the rest"},
                        {"entries", HP_FIELD_TREE,
                         "each node before its children: metric_name, value, unit, level"}),
    .run = get_funnel,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, funnel_tool)

static struct hp_error *explain_metric(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "explain", NULL, NULL, result));
    const char *meaning = hp_json_text(result->data, "description"), *stop = strstr(meaning, ". ");
    hp_tool_say(result, "%s: %.*s", hp_json_text(result->data, "metric"),
                (int)(stop ? (size_t)(stop + 1 - meaning) : strlen(meaning)), meaning);
    return NULL;
}

static const struct hp_op explain_tool = {
    .tool = "explain_metric",
    .order = 1240,
    .title = "Explain a metric",
    .summary = "Say what a top-down metric means, what causes it and what to try.",
    .params = HP_PARAMS(&param_metric),
    .fields = HP_FIELDS({"metric", HP_FIELD_STRING, "its dotted path"},
                        {"description", HP_FIELD_STRING, "what it measures"},
                        {"typical_causes", HP_FIELD_STRINGS, "what makes it high"},
                        {"tuning_hints", HP_FIELD_STRINGS, "what to try"}),
    .run = explain_metric,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, explain_tool)
