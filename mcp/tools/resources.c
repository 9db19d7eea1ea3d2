// MCP resources. Each is the text of a command.
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"

enum {
    REPORT_ROWS = 30
};

static const struct hp_param param_topdown_run = {.name = "run_id", .forward = "run_id"};
static const struct hp_param param_any_run = {.name = "run_id", .forward = "run"};

static struct hp_error *run_with_flag(const struct hp_call *call, const char *command,
                                      const char *flag, struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_json_add_bool(fixed, flag, true);
    return hp_tool_delegate(call, command, fixed, "rows", result);
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    return hp_tool_write_delegate(view->result, HP_FORMAT_TEXT, out);
}

static struct hp_error *read_metrics(const struct hp_call *call, struct hp_result *result)
{
    return run_with_flag(call, "explain", "list", result);
}

static const struct hp_op metrics_resource = {
    .resource = "topdown://metrics",
    .order = 2000,
    .title = "Top-down metrics",
    .summary = "Every metric that explain_metric knows, with its meaning in a sentence.",
    .run = read_metrics,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, metrics_resource)

static struct hp_error *read_methodology(const struct hp_call *call, struct hp_result *result)
{
    return run_with_flag(call, "explain", "method", result);
}

static const struct hp_op methodology_resource = {
    .resource = "topdown://methodology",
    .order = 2010,
    .title = "The top-down method",
    .summary = "How pipeline slots are divided, and how to read a tree.",
    .run = read_methodology,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, methodology_resource)

static struct hp_error *read_tree(const struct hp_call *call, struct hp_result *result)
{
    return run_with_flag(call, "query", "tree", result);
}

static const struct hp_op tree_resource = {
    .resource = "topdown://runs/{run_id}/tree",
    .order = 2020,
    .title = "A run's top-down tree",
    .summary = "The whole top-down tree of a stored run, with its critical path.",
    .params = HP_PARAMS(&param_topdown_run),
    .run = read_tree,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, tree_resource)

static struct hp_error *read_report(const struct hp_call *call, struct hp_result *result)
{
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_json_add_number(fixed, "top", REPORT_ROWS);
    return hp_tool_delegate(call, "report", fixed, NULL, result);
}

static const struct hp_op report_resource = {
    .resource = "hotprof://runs/{run_id}/report",
    .order = 2030,
    .title = "A run's report",
    .summary = "The report on a stored run, with its 30 hottest functions. The id may be last.",
    .params = HP_PARAMS(&param_any_run),
    .run = read_report,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, report_resource)
