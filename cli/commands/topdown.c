// `collect`, `query` and `explain`.
#include "cli/commands/commands.h"
#include "measure/params.h"
#include "report/params.h"
#include "report/text/style.h"
#include "report/topdown/counted.h"
#include "report/topdown/explain.h"
#include "report/topdown/hits.h"
#include "report/topdown/query.h"

static struct hp_error *collect(struct hp_command_run *run)
{
    struct hp_collect_options options = hp_collect_options_of(&run->call);
    hp_choose_following(&options.subject.target, true);
    struct hp_exit exit;
    HP_TRY(hp_collect(&options, &run->outcome.run, &exit));
    run->outcome.exit_status = exit.status;
    hp_keep(hp_keeping_of(&run->call), run->outcome.run);
    run->outcome.answer = hp_collection(run->outcome.run);
    return NULL;
}

// Scripts take the rest of this line for the id.
static void write_run_id(const struct hp_command_run *run, struct hp_view *view)
{
    if (run->outcome.run->stored)
        hp_print(view, "\nRun ID: %s\n", run->outcome.run->id);
}

const struct hp_command hp_collect_command = {
    .name = "collect",
    .summary = "count why the CPU is slow: the top-down tree of a program, process or system",
    .details = "It needs hardware counters. Without a program or a duration it counts for 30s.",
    .params = HP_PARAMS(HP_TARGET_PARAMS, &hp_param_level, &hp_param_all_metrics,
                        &hp_param_by_function, HP_KEEP_PARAMS),
    .formats = HP_IN(HTML),
    .stores = true,
    .run = collect,
    .sign_off = write_run_id,
};

static const struct hp_param funnel_param =
    HP_FLAG("funnel", "show how the slots divide into useful work and losses", .letter = 'f');
static const struct hp_param tree_param =
    HP_FLAG("tree", "show the whole tree, with its critical path", .letter = 't');
static const struct hp_param bottlenecks_param = HP_FLAG(
    "bottlenecks", "rank the bottlenecks of every level, not only the deepest", .letter = 'b');

static struct hp_error *query(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    const char *database = hp_arg_text(call, &hp_param_db),
               *node = hp_arg_text(call, &hp_param_bottleneck);
    struct hp_run_filter filter = hp_runs_filter(call);
    if (node) {
        filter.with_topdown = filter.with_metrics = true;
        HP_TRY(hp_runs_find(database, filter, &run->outcome.found));
        return hp_hits_find(&run->outcome.found, node, hp_arg_number(call, &hp_param_least_pct),
                            &run->outcome.answer);
    }
    enum hp_query_view shown = hp_arg_flag(call, &funnel_param) ? HP_QUERY_FUNNEL
                               : hp_arg_flag(call, &tree_param) ? HP_QUERY_TREE
                                                                : HP_QUERY_BOTTLENECKS;
    if (shown != HP_QUERY_BOTTLENECKS && run->format == HP_FORMAT_CSV)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "the %s has no CSV form",
                                             shown == HP_QUERY_TREE ? "tree" : "funnel"),
                             "use --json, or --bottlenecks");
    HP_TRY(hp_runs_load_topdown(database, hp_arg_text(call, &hp_param_topdown_run), filter,
                                &run->outcome.run));
    if (!run->outcome.run && run->format == HP_FORMAT_HTML)
        return hp_error_create(HP_ERROR_NOT_FOUND, "there is no run to draw");
    return hp_query(run->outcome.run, shown,
                    hp_ranking_of(call, !hp_arg_flag(call, &bottlenecks_param)),
                    &run->outcome.answer);
}

const struct hp_command hp_query_command = {
    .name = "query",
    .summary = "show the bottlenecks, tree or funnel of a stored top-down run",
    .details = "Without a view, it shows the deepest bottlenecks. Of several views, the first "
               "listed here wins. The funnel has 3 levels by default.",
    .params = HP_PARAMS(&hp_param_bottleneck, &funnel_param, &tree_param, &bottlenecks_param,
                        &hp_param_topdown_run, HP_FILTER_PARAMS, &hp_param_least_pct,
                        &hp_param_most_bottlenecks, &hp_param_depth, &hp_param_db),
    .formats = HP_IN(CSV) | HP_IN(HTML),
    .run = query,
};

static const struct hp_param list_param = HP_FLAG("list", "list every metric");
static const struct hp_param method_param =
    HP_FLAG("method", "describe the top-down method, and how to read a tree");

static struct hp_error *explain(struct hp_command_run *run)
{
    const char *name = hp_arg_text(&run->call, &hp_param_metric);
    bool list = hp_arg_flag(&run->call, &list_param);
    if ((name != NULL) + list + hp_arg_flag(&run->call, &method_param) != 1)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "give one of a metric, --list and --method"),
            "for example, {explain=DRAM_Bound}");
    if (name)
        return hp_explain(name, &run->outcome.answer);
    run->outcome.answer = list ? hp_explain_all() : hp_explain_method(&hp_cli_wording);
    return NULL;
}

const struct hp_command hp_explain_command = {
    .name = "explain",
    .summary = "say what a top-down metric means, what causes it and what to try",
    .params = HP_PARAMS(&hp_param_metric, &list_param, &method_param),
    .run = explain,
};
