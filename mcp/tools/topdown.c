// topdown-profiler's tools for collecting and reading a top-down tree.
#include "base/text.h"
#include "mcp/tools/tools.h"
#include "measure/params.h"
#include "report/topdown/counted.h"
#include "report/topdown/explain.h"
#include "report/topdown/hits.h"
#include "report/topdown/query.h"
#include "tma/guide/guide.h"

static const struct hp_param param_launch = HP_FLAG(
    "launch", "run process_name as a program, in place of attaching to it", .fallback = "false");

// The finding, the run's id and the next step.
static void present_run(struct hp_reply *reply)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(reply->outcome.run);
    HP_AUTO_VEC hp_nodes ranked = hp_rank_bottlenecks(
        cores.items[0], (struct hp_ranking){.top = 1, .depth = 2, .deepest = true});
    const struct hp_node *worst = ranked.count ? ranked.items[0] : NULL;
    if (worst)
        hp_tool_say(reply, "The largest loss is %s, at %.1f%s%s.", worst->path, worst->value,
                    *worst->unit == '%' ? "" : " ", worst->unit);
    else
        hp_tool_say(reply, "No loss was measured.");
    double useful = hp_breakdown_value(cores.items[0], "Retiring");
    if (!isnan(useful))
        hp_tool_say(reply, "%.1f%% of the pipeline slots do useful work.", useful);
    hp_json_add_string(reply->extra, "run_id", reply->outcome.run->id);
    hp_tool_suggest(reply,
                    "explain_metric says what causes a node and what to try; collect_topdown at a "
                    "deeper level narrows it down.");
}

static struct hp_error *collect_topdown(struct hp_reply *reply)
{
    struct hp_collect_options options = hp_collect_options_of(&reply->call);
    struct hp_target_options *target = &options.subject.target;
    bool launches = hp_arg_flag(&reply->call, &param_launch);
    if (!launches && cJSON_GetArraySize(hp_arg(&reply->call, &hp_param_arguments)))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "a running process takes no arguments"),
            "set launch to run '%s'", target->process);
    if (launches)
        target->launch.argv =
            hp_arg_words(&reply->call, HP_MOVE(target->process), &hp_param_arguments);
    HP_TRY(hp_collect(&options, &reply->outcome.run, &(struct hp_exit){0}));
    hp_keep(hp_keeping_of(&reply->call), reply->outcome.run);
    reply->outcome.answer = hp_collection(reply->outcome.run);
    present_run(reply);
    if (launches || reply->outcome.run->ending != HP_ENDING_TIME_LIMIT)
        hp_tool_say_ending(reply);
    return NULL;
}

const struct hp_tool hp_collect_tool = {
    .name = "collect_topdown",
    .title = "Collect top-down data",
    .summary = "Count why the CPU is slow for a process: the shares of pipeline slots that go to "
               "useful work, the front end, bad speculation, memory and the core.",
    .details = "It needs hardware counters (see check_machine). The run is stored.",
    .params = HP_PARAMS(
        HP_LIKE(hp_param_process, .argument = "process_name", .required = true,
                .help = "the name or pid of a running process; with launch, the program to run"),
        &hp_param_level, HP_LIKE(hp_param_duration, .fallback = "30"),
        HP_LIKE(hp_param_system_wide, .fallback = "false"), &hp_param_labels, &param_launch,
        &hp_param_arguments, &hp_param_cwd, &hp_param_env, &hp_param_follow, &hp_param_no_children,
        &hp_param_by_function),
    .keys = HP_KEYS(HP_ENDING_KEYS, {"metrics", HP_KEY_OBJECTS,
                                     "name, path, level, value, unit; a null value has a reason"}),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .more = "get_funnel",
    .run = collect_topdown,
};

static struct hp_error *query_run(struct hp_reply *reply, enum hp_query_view shown)
{
    const struct hp_call *call = &reply->call;
    HP_TRY(hp_runs_load_topdown(hp_arg_text(call, &hp_param_db),
                                hp_arg_text(call, &hp_param_topdown_run), hp_tool_filter(call),
                                &reply->outcome.run));
    if (!reply->outcome.run)
        return hp_error_hint(hp_error_create(HP_ERROR_NO_MATCHING_RUN,
                                             "no matching run with top-down values is stored"),
                             "loosen the filters, or make one with {collect}");
    HP_TRY(hp_query(reply->outcome.run, shown, hp_ranking_of(call, false), &reply->outcome.answer));
    present_run(reply);
    return NULL;
}

static struct hp_error *query_bottlenecks(struct hp_reply *reply)
{
    return query_run(reply, HP_QUERY_BOTTLENECKS);
}

const struct hp_tool hp_bottlenecks_tool = {
    .name = "query_bottlenecks",
    .title = "Rank bottlenecks",
    .summary = "Rank the bottlenecks of the newest top-down run that matches.",
    .params =
        HP_PARAMS(&hp_param_filter_process, &hp_param_filter_labels, &hp_tool_param_last_hours,
                  HP_LIKE(hp_param_least_pct, .argument = "min_percentage"),
                  &hp_param_most_bottlenecks, &hp_param_topdown_run),
    .keys = HP_KEYS(HP_RUN_ID_KEY,
                    {"bottlenecks", HP_KEY_OBJECTS,
                     "metric_name, value, unit, level, kind; shares of slots come first"}),
    .run = query_bottlenecks,
};

static struct hp_error *query_by_bottleneck(struct hp_reply *reply)
{
    const struct hp_call *call = &reply->call;
    struct hp_run_filter filter = hp_tool_filter(call);
    filter.with_topdown = filter.with_metrics = true;
    HP_TRY(hp_runs_find(hp_arg_text(call, &hp_param_db), filter, &reply->outcome.found));
    HP_TRY(hp_hits_find(&reply->outcome.found, hp_arg_text(call, &hp_param_bottleneck),
                        hp_arg_number(call, &hp_param_least_pct), &reply->outcome.answer));
    const struct hp_hits *hits = (const struct hp_hits *)reply->outcome.answer;
    const struct hp_hit *worst = hits->rows.items;
    if (hits->rows.count)
        hp_tool_say(reply, "%zu found; the highest is %s, at %.1f in run %s of %s.",
                    hits->rows.count, worst->node.path, worst->node.value, worst->run->id,
                    worst->run->process_name);
    else
        hp_tool_say(reply, "No runs found where %s >= %g%%.", hits->name, hits->min_pct);
    return NULL;
}

const struct hp_tool hp_by_bottleneck_tool = {
    .name = "query_by_bottleneck",
    .title = "Find runs by bottleneck",
    .summary = "Find the stored runs in which a top-down node reaches a percentage.",
    .params = HP_PARAMS(HP_LIKE(hp_param_bottleneck, .required = true), &hp_param_least_pct,
                        &hp_param_filter_labels, &hp_tool_param_last_hours),
    .keys = HP_KEYS({"runs", HP_KEY_OBJECTS,
                     "highest first: run_id, process_name, labels, metric_name, avg_value, unit"}),
    .run = query_by_bottleneck,
    .trim = hp_tool_trim_runs,
};

static struct hp_error *get_funnel(struct hp_reply *reply)
{
    return query_run(reply, HP_QUERY_FUNNEL);
}

const struct hp_tool hp_funnel_tool = {
    .name = "get_funnel",
    .title = "Pipeline slot funnel",
    .summary =
        "Show how a run's pipeline slots divide into useful work and losses, level by level.",
    .params = HP_PARAMS(&hp_param_topdown_run, &hp_param_filter_process, &hp_param_filter_labels,
                        HP_LIKE(hp_param_depth, .fallback = "3")),
    .keys = HP_KEYS(HP_RUN_ID_KEY, {"useful_work_pct", HP_KEY_NUMBER, "slots that retired"},
                    {"wasted_pct", HP_KEY_NUMBER, "the rest"},
                    {"entries", HP_KEY_OBJECTS,
                     "each node before its children: metric_name, value, unit, level"}),
    .run = get_funnel,
};

static struct hp_error *explain_metric(struct hp_reply *reply)
{
    const char *name = hp_arg_text(&reply->call, &hp_param_metric);
    HP_TRY(hp_explain(name, &reply->outcome.answer));
    const struct hp_guide_topic *topic = hp_guide_find(name);
    hp_tool_say(reply, "%s: %.*s", topic->path, hp_first_sentence_length(topic->entry->meaning),
                topic->entry->meaning);
    return NULL;
}

const struct hp_tool hp_explain_tool = {
    .name = "explain_metric",
    .title = "Explain a metric",
    .summary = "Say what a top-down metric means, what causes it and what to try.",
    .params = HP_PARAMS(HP_LIKE(hp_param_metric, .required = true)),
    .keys = HP_KEYS({"metric", HP_KEY_STRING, "its dotted path"},
                    {"description", HP_KEY_STRING, "what it measures"},
                    {"typical_causes", HP_KEY_STRINGS, "what makes it high"},
                    {"tuning_hints", HP_KEY_STRINGS, "what to try"}),
    .run = explain_metric,
};
