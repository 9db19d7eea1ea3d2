#include "report/params.h"

#include "base/text.h"
#include "tma/model.h"

const struct hp_param hp_param_top = HP_PARAM("top", INTEGER, "N", "rows to show; 0 is all",
                                              .argument = "top_n", .brief = "rows; 0 is all");
const struct hp_param hp_param_function = HP_PARAM(
    "function", STRING, "NAME",
    "show this function's callers and callees; the end of a qualified name will do", .letter = 'f');
const struct hp_param hp_param_thread =
    HP_PARAM("thread", STRING, "GLOB",
             "only threads whose name matches (*, ?, [a-z]; case counts), or the one with this id",
             .letter = 't', .brief = "name glob, or tid");
const struct hp_param hp_param_module =
    HP_PARAM("module", STRING, "GLOB",
             "only functions of the programs and libraries whose name or path matches",
             .letter = 'm', .brief = "name or path glob");
const struct hp_param hp_param_of_process = HP_PARAM(
    "of_process", STRING, "GLOB", "only processes whose name or command line matches, or this id",
    .flag = "process", .argument = "process", .brief = "name or command glob, or pid");
const struct hp_param hp_param_of_event = HP_PARAM(
    "of_event", STRING, "EVENT",
    "which of the run's events to show (default: the first with samples); `wait` is time "
    "off a CPU, and `wall` that with time on one",
    .flag = "event", .argument = "event", .letter = 'e', .brief = "a recorded event, wait or wall");
const struct hp_param hp_param_from =
    HP_PARAM("from", DURATION, "TIME",
             "only from this time after the run's start; shares are then of that stretch",
             .most = 1e9, .brief = "start of a stretch");
const struct hp_param hp_param_to =
    HP_PARAM("to", DURATION, "TIME", "only up to this time after the run's start", .least = 1e-6,
             .most = 1e9, .brief = "its end");
const struct hp_param hp_param_raw =
    HP_FLAG("raw", "show samples where they fell, often just after the slow instruction",
            .brief = "no skid correction");
const struct hp_param hp_param_by =
    HP_PARAM("by", STRING, "ROWS", "what the table lists (default: function)",
             .argument = "group_by", .choices = hp_row_names, .brief = "rows");
const struct hp_param hp_param_sort =
    HP_PARAM("sort", STRING, "ORDER", "by own time (the default), or with all that is called",
             .choices = HP_CHOICES("self", "total"), .brief = "default: self");
const struct hp_param hp_param_own = HP_PARAM(
    "own", STRING, "GLOB",
    "the source files or modules that are your code, if the guess is wrong; !GLOB leaves some out",
    .joins = true, .brief = "globs of your files or modules");
const struct hp_param hp_param_tree = HP_FLAG(
    "tree", "show the call tree; with a function, the tree under it", .argument = "call_tree");
const struct hp_param hp_param_min_pct = HP_PARAM(
    "min_pct", NUMBER, "PCT",
    "leave out branches smaller than this share of the call tree (default: 1)", .most = 100);
const struct hp_param hp_param_compare_by =
    HP_PARAM("compare_by", STRING, "WHAT",
             "compare hotspots, topdown or bench; by default what both runs have", .flag = "by",
             .argument = "by", .choices = HP_CHOICES("hotspots", "topdown", "bench"),
             .brief = "default: what both have");
const struct hp_param hp_param_threshold = HP_PARAM(
    "threshold", NUMBER, "PCT", "ignore changes smaller than this", .fallback = "1", .most = 100);
const struct hp_param hp_param_compare_threshold =
    HP_PARAM("threshold", NUMBER, "PCT",
             "ignore changes smaller than this (default: 1, or 0.5 for commands that ran in pairs)",
             .most = 100);
const struct hp_param hp_param_gate = HP_PARAM(
    "gate", STRING, "FIGURE",
    "what may fail the comparison: cpu, wall or memory, or several (default: cpu and wall)",
    .joins = true);
const struct hp_param hp_param_fail_above =
    HP_PARAM("fail_above", NUMBER, "PCT",
             "exit with status 1 if B is clearly worse than A, and by more than this");
const struct hp_param hp_param_threads_of =
    HP_PARAM("threads_of", STRING, "GLOB",
             "only processes whose whole name matches; * ? [a-c] [^a] as in SQLite's GLOB",
             .flag = "process", .argument = "process_name", .letter = 'p');
const struct hp_param hp_param_group_by =
    HP_PARAM("group_by", STRING, "thread|process", "what a row stands for: thread or process",
             .fallback = "thread", .brief = "thread or process");
const struct hp_param hp_param_topdown_run =
    HP_PARAM("run_id", STRING, "RUN",
             "a run's id or a unique prefix; by default the newest top-down run that matches",
             .letter = 'r', .brief = "default: the newest match");
const struct hp_param hp_param_bottleneck = HP_PARAM(
    "bottleneck", STRING, "NAME",
    "list the runs in which this node is high: a name such as DRAM_Bound, or a part of a path",
    .argument = "metric_name", .letter = 'B', .brief = "such as DRAM_Bound");
const struct hp_param hp_param_least_pct =
    HP_PARAM("least_pct", NUMBER, "PERCENT", "smallest value that counts as a bottleneck",
             .flag = "min-pct", .argument = "min_pct", .fallback = "5", .brief = "least value");
const struct hp_param hp_param_most_bottlenecks =
    HP_PARAM("top_n", INTEGER, "N", "how many bottlenecks to show; 0 is all", .fallback = "10",
             .brief = "rows; 0 is all");
const struct hp_param hp_param_depth =
    HP_PARAM("depth", INTEGER, "LEVEL", "deepest level of the top-down tree to show",
             .flag = "level", .argument = "level", .letter = 'l', .least = 1,
             .most = HP_TMA_DEEPEST_LEVEL, .brief = "deepest level");
const struct hp_param hp_param_metric =
    HP_PARAM("metric", STRING, "METRIC",
             "a path or a name, in any case: DRAM_Bound, 'dram bound', tma_dram_bound, IPC",
             .argument = "metric_name", .positional = true, .brief = "such as DRAM_Bound");

struct hp_scope hp_scope_of(const struct hp_call *call)
{
    return (struct hp_scope){
        .event = hp_arg_text(call, &hp_param_of_event),
        .thread = hp_arg_text(call, &hp_param_thread),
        .process = hp_arg_text(call, &hp_param_of_process),
        .module = hp_arg_text(call, &hp_param_module),
        .function = hp_arg_text(call, &hp_param_function),
        .from_seconds = fmax(hp_arg_number(call, &hp_param_from), 0),
        .to_seconds = fmax(hp_arg_number(call, &hp_param_to), 0),
        .raw = hp_arg_flag(call, &hp_param_raw),
        .own = hp_arg_text(call, &hp_param_own),
    };
}

struct hp_report_options hp_report_options_of(const struct hp_call *call)
{
    const char *by = hp_arg_text(call, &hp_param_by), *sort = hp_arg_text(call, &hp_param_sort);
    double min_pct = hp_arg_number(call, &hp_param_min_pct);
    return (struct hp_report_options){
        .scope = hp_scope_of(call),
        .by = by ? hp_text_index(by, hp_row_names, HP_ROW_KINDS) : HP_BY_FUNCTION,
        .sorts_by_total = sort && hp_equal(sort, "total"),
        .with_tree = hp_arg_flag(call, &hp_param_tree),
        .min_pct = isnan(min_pct) ? 1 : min_pct,
    };
}

struct hp_compare_options hp_compare_options_of(const struct hp_call *call)
{

    return (struct hp_compare_options){
        hp_arg_text(call, &hp_param_compare_by),
        hp_scope_of(call),
        hp_arg_number(call, &hp_param_threshold),
        {hp_arg_number(call, &hp_param_fail_above), hp_arg_text(call, &hp_param_gate)}};
}

struct hp_ranking hp_ranking_of(const struct hp_call *call, bool deepest)
{
    return (struct hp_ranking){fmax(hp_arg_number(call, &hp_param_least_pct), 0),
                               fmax(hp_arg_number(call, &hp_param_most_bottlenecks), 0),
                               fmax(hp_arg_number(call, &hp_param_depth), 0), deepest};
}
