// Resources, each the text of an answer.
#include "mcp/catalogue.h"
#include "mcp/schema.h"
#include "mcp/tools/tools.h"
#include "report/topdown/explain.h"
#include "report/topdown/query.h"
#include "store/runs.h"

static struct hp_error *read_metrics(struct hp_reply *reply)
{
    reply->outcome.answer = hp_explain_all();
    return NULL;
}

static struct hp_error *read_methodology(struct hp_reply *reply)
{
    const struct hp_wording wording = hp_mcp_wording(NULL);
    reply->outcome.answer = hp_explain_method(&wording);
    return NULL;
}

static struct hp_error *read_tree(struct hp_reply *reply)
{
    HP_TRY(hp_runs_load_topdown(hp_arg_text(&reply->call, &hp_param_db),
                                hp_arg_text(&reply->call, &hp_param_topdown_run),
                                (struct hp_run_filter){0}, &reply->outcome.run));
    return hp_query(reply->outcome.run, HP_QUERY_TREE, (struct hp_ranking){0},
                    &reply->outcome.answer);
}

static struct hp_error *read_report(struct hp_reply *reply)
{
    HP_TRY(hp_runs_load_named(&reply->call, &reply->outcome.run));
    return hp_tool_report(reply);
}

static struct hp_error *read_tools(struct hp_reply *reply)
{
    cJSON *results = hp_json_object();
    hp_mcp_describe_in_full(results);
    HP_AUTO_FREE char *text = hp_json_print(results, false);
    reply->outcome.answer = hp_answer_plain(results, "%s\n", text);
    return NULL;
}

const struct hp_tool hp_resources[] = {
    {.name = "topdown://metrics",
     .title = "Top-down metrics",
     .summary = "Every metric that explain_metric knows, with its meaning in a sentence.",
     .run = read_metrics},
    {.name = "topdown://methodology",
     .title = "The top-down method",
     .summary = "How pipeline slots are divided, and how to read a tree.",
     .run = read_methodology},
    {.name = "hotprof://tools",
     .title = "The tools in full",
     .summary = "Each tool's parameters at length, and the members of its result, as JSON.",
     .run = read_tools},
    {.name = "topdown://runs/{run_id}/tree",
     .title = "A run's top-down tree",
     .summary = "The whole top-down tree of a stored run, with its critical path.",
     .params = HP_PARAMS(&hp_param_topdown_run),
     .run = read_tree},
    {.name = "hotprof://runs/{run_id}/report",
     .title = "A run's report",
     .summary = "The report on a stored run, with its 30 hottest functions. The id may be last.",
     .params = HP_PARAMS(&hp_param_run, HP_LIKE(hp_param_top, .fallback = "30")),
     .run = read_report},
    {0},
};
