#include "report/params.h"

#include "base/text.h"
#include "tma/model.h"

const struct hp_param hp_param_top = {
    .name = "top",
    .argument = "top_n",
    .type = HP_PARAM_INTEGER,
    .placeholder = "N",
    .help = "rows to show; 0 is all",
};
const struct hp_param hp_param_function = {
    .name = "function",
    .letter = 'f',
    .placeholder = "NAME",
    .help = "show this function's callers and callees; the end of a qualified name will do",
};

const struct hp_param hp_param_thread = {
    .name = "thread",
    .letter = 't',
    .placeholder = "GLOB",
    .help = "only threads whose name matches (*, ?, [a-z]; case counts), or the one with this id",
};

const struct hp_param hp_param_module = {
    .name = "module",
    .letter = 'm',
    .placeholder = "GLOB",
    .help = "only functions of the programs and libraries whose name or path matches",
};

const struct hp_param hp_param_of_process = {
    .name = "of_process",
    .flag = "process",
    .argument = "process",
    .placeholder = "GLOB",
    .help = "only processes whose name matches, or the one with this id",
};
const struct hp_param hp_param_of_event = {
    .name = "of_event",
    .flag = "event",
    .argument = "event",
    .letter = 'e',
    .placeholder = "EVENT",
    .help = "which of the run's events to show (default: the first with samples)",
};
const struct hp_param hp_param_from = {
    .name = "from",
    .type = HP_PARAM_DURATION,
    .most = 1e9,
    .placeholder = "TIME",
    .help = "only from this time after the run's start; shares are then of that stretch",
};
const struct hp_param hp_param_to = {
    .name = "to",
    .type = HP_PARAM_DURATION,
    .least = 1e-6,
    .most = 1e9,
    .placeholder = "TIME",
    .help = "only up to this time after the run's start",
};
const struct hp_param hp_param_by = {
    .name = "by",
    .argument = "group_by",
    .choices = HP_CHOICES("function", "module", "thread"),
    .placeholder = "ROWS",
    .help = "what the table lists (default: function)",
};
const struct hp_param hp_param_tree = {
    .name = "tree",
    .argument = "call_tree",
    .type = HP_PARAM_FLAG,
    .help = "show the call tree; with a function, the tree under it",
};
const struct hp_param hp_param_min_pct = {
    .name = "min_pct",
    .type = HP_PARAM_NUMBER,
    .most = 100,
    .placeholder = "PCT",
    .help = "leave out branches smaller than this share of the call tree (default: 1)",
};

const struct hp_param hp_param_compare_by = {
    .name = "compare_by",
    .flag = "by",
    .argument = "by",
    .choices = HP_CHOICES("hotspots", "topdown", "bench"),
    .placeholder = "WHAT",
    .help = "compare hotspots, topdown or bench; by default what both runs have",
};
const struct hp_param hp_param_threshold = {
    .name = "threshold",
    .type = HP_PARAM_NUMBER,
    .fallback = "1",
    .most = 100,
    .placeholder = "PCT",
    .help = "ignore changes smaller than this",
};
const struct hp_param hp_param_fail_above = {
    .name = "fail_above",
    .type = HP_PARAM_NUMBER,
    .placeholder = "PCT",
    .help = "exit with status 1 if B is clearly worse than A, and by more than this",
};
const struct hp_param hp_param_threads_of = {
    .name = "threads_of",
    .flag = "process",
    .argument = "process_name",
    .letter = 'p',
    .placeholder = "GLOB",
    .help = "only processes whose whole name matches; * ? [a-c] [^a] as in SQLite's GLOB",
};
const struct hp_param hp_param_group_by = {
    .name = "group_by",
    .fallback = "thread",
    .placeholder = "thread|process",
    .help = "what a row stands for: thread or process",
};
const struct hp_param hp_param_topdown_run = {
    .name = "run_id",
    .letter = 'r',
    .placeholder = "RUN",
    .help = "a run's id or a unique prefix; by default the newest top-down run that matches",
};
const struct hp_param hp_param_bottleneck = {
    .name = "bottleneck",
    .argument = "metric_name",
    .letter = 'B',
    .placeholder = "NAME",
    .help =
        "list the runs in which this node is high: a name such as DRAM_Bound, or a part of a path",
};
const struct hp_param hp_param_least_pct = {
    .name = "least_pct",
    .flag = "min-pct",
    .argument = "min_pct",
    .type = HP_PARAM_NUMBER,
    .fallback = "5",
    .placeholder = "PERCENT",
    .help = "smallest value that counts as a bottleneck",
};
const struct hp_param hp_param_most_bottlenecks = {
    .name = "top_n",
    .type = HP_PARAM_INTEGER,
    .fallback = "10",
    .placeholder = "N",
    .help = "how many bottlenecks to show; 0 is all",
};
const struct hp_param hp_param_depth = {
    .name = "depth",
    .flag = "level",
    .argument = "level",
    .letter = 'l',
    .type = HP_PARAM_INTEGER,
    .least = 1,
    .most = HP_TMA_DEEPEST_LEVEL,
    .placeholder = "LEVEL",
    .help = "deepest level of the top-down tree to show",
};
const struct hp_param hp_param_metric = {
    .name = "metric",
    .argument = "metric_name",
    .positional = true,
    .placeholder = "METRIC",
    .help = "a path or a name, in any case: DRAM_Bound, 'dram bound', tma_dram_bound, IPC",
};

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
    };
}

struct hp_report_options hp_report_options_of(const struct hp_call *call)
{
    const char *by = hp_arg_text(call, &hp_param_by);
    double min_pct = hp_arg_number(call, &hp_param_min_pct);
    return (struct hp_report_options){
        .scope = hp_scope_of(call),
        .by = !by || hp_equal(by, "function") ? HP_BY_FUNCTION
              : hp_equal(by, "module")        ? HP_BY_MODULE
                                              : HP_BY_THREAD,
        .with_tree = hp_arg_flag(call, &hp_param_tree),
        .min_pct = isnan(min_pct) ? 1 : min_pct,
    };
}

struct hp_compare_options hp_compare_options_of(const struct hp_call *call)
{
    double threshold = hp_arg_number(call, &hp_param_threshold);
    return (struct hp_compare_options){hp_arg_text(call, &hp_param_compare_by), hp_scope_of(call),
                                       isnan(threshold) ? 1 : threshold,
                                       hp_arg_number(call, &hp_param_fail_above)};
}

struct hp_ranking hp_ranking_of(const struct hp_call *call, bool deepest)
{
    return (struct hp_ranking){fmax(hp_arg_number(call, &hp_param_least_pct), 0),
                               fmax(hp_arg_number(call, &hp_param_most_bottlenecks), 0),
                               fmax(hp_arg_number(call, &hp_param_depth), 0), deepest};
}
