// `hotprof query`: the top-down views of stored runs.
#include <math.h>

#include "measure/runs.h"
#include "report/run/report.h"
#include "report/topdown/analysis.h"
#include "report/topdown/analysis_text.h"
#include "report/topdown/cores.h"
#include "report/topdown/hits.h"
#include "tma/model.h"
#include "tma/section.h"

enum {
    FUNNEL_DEPTH = 3
};

static const struct hp_param run_id_param = {
    .name = "run_id",
    .letter = 'r',
    .placeholder = "RUN",
    .help = "the run to show, by id or a unique prefix; by default the newest that matches",
};
static const struct hp_param bottleneck_param = {
    .name = "bottleneck",
    .letter = 'B',
    .placeholder = "NAME",
    .help = "list the runs in which this node reaches --min-pct",
};
static const struct hp_param funnel_param = {
    .name = "funnel",
    .letter = 'f',
    .type = HP_PARAM_FLAG,
    .help = "show how the slots divide into useful work and losses",
};
static const struct hp_param tree_param = {
    .name = "tree",
    .letter = 't',
    .type = HP_PARAM_FLAG,
    .help = "show the whole tree, with its critical path",
};
static const struct hp_param bottlenecks_param = {
    .name = "bottlenecks",
    .letter = 'b',
    .type = HP_PARAM_FLAG,
    .help = "rank the bottlenecks of every level, not only the deepest",
};
static const struct hp_param min_pct_param = {
    .name = "min_pct",
    .type = HP_PARAM_NUMBER,
    .fallback = "5",
    .placeholder = "PERCENT",
    .help = "smallest value that counts as a bottleneck",
};
static const struct hp_param top_param = {
    .name = "top_n",
    .type = HP_PARAM_INTEGER,
    .fallback = "10",
    .placeholder = "N",
    .help = "how many bottlenecks to show; 0 is all",
};
static const struct hp_param level_param = {
    .name = "level",
    .letter = 'l',
    .type = HP_PARAM_INTEGER,
    .least = 1,
    .most = HP_TMA_DEEPEST_LEVEL,
    .placeholder = "LEVEL",
    .help = "deepest level to show; by default 3 for the funnel, and otherwise all",
};

enum view {
    VIEW_HITS,
    VIEW_FUNNEL,
    VIEW_TREE,
    VIEW_RANKING
};

static enum view view_of(const cJSON *args)
{
    if (hp_json_get(args, bottleneck_param.name))
        return VIEW_HITS;
    if (hp_json_bool(args, funnel_param.name))
        return VIEW_FUNNEL;
    return hp_json_bool(args, tree_param.name) ? VIEW_TREE : VIEW_RANKING;
}

// Leaves `*out` NULL if the filters match nothing. A run named by its id has to exist.
static struct hp_error *load(const struct hp_call *call, struct hp_run **out)
{
    const char *id = hp_json_string(call->args, run_id_param.name);
    struct hp_run_filter filter = hp_runs_filter(call->args);
    filter.section = HP_TOPDOWN_SECTION;
    filter.limit = 1;
    HP_SCOPED(hp_run_list_deinit) hp_run_list newest = {0};
    if (id) {
        filter.max_age_seconds = 0;
    } else {
        HP_TRY(hp_runs_find(call, &filter, &newest));
        if (!newest.count)
            return NULL;
        id = newest.items[0]->id;
    }
    HP_TRY(hp_runs_load(call, id, &filter, out));
    return hp_analysis_require(*out);
}

static cJSON *analyse(const cJSON *args, const struct hp_run *run)
{
    int depth = fmax(hp_json_number(args, level_param.name), 0);
    switch (view_of(args)) {
    case VIEW_FUNNEL:
        return hp_analysis_funnel(run, depth ? depth : FUNNEL_DEPTH);
    case VIEW_TREE:
        return hp_analysis_tree(run, depth);
    default:
        return hp_analysis_bottlenecks(
            run, (struct hp_ranking){.min_pct = hp_json_number(args, min_pct_param.name),
                                     .top = hp_json_number(args, top_param.name),
                                     .depth = depth,
                                     .deepest = !hp_json_bool(args, bottlenecks_param.name)});
    }
}

static void replace_data(struct hp_result *result, cJSON *data)
{
    cJSON_Delete(result->data);
    result->data = hp_allocated(data);
}

static struct hp_error *query(const struct hp_call *call, struct hp_result *result)
{
    enum view view = view_of(call->args);
    if (view == VIEW_HITS || view == VIEW_RANKING)
        replace_data(result, cJSON_CreateArray());
    else if (call->format == HP_FORMAT_CSV)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "the %s has no CSV form",
                                             view == VIEW_TREE ? "tree" : "funnel"),
                             "use --json, or --bottlenecks");
    if (view == VIEW_HITS)
        return hp_hits_find(call, hp_json_text(call->args, bottleneck_param.name),
                            hp_json_number(call->args, min_pct_param.name), result->data);
    HP_TRY(load(call, &result->run));
    if (!result->run)
        return NULL;
    replace_data(result, analyse(call->args, result->run));
    if (call->format == HP_FORMAT_HTML)
        hp_cores_supply_section(result->run);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    static void (*const writers[])(const struct hp_view *, FILE *, const cJSON *) = {
        [VIEW_FUNNEL] = hp_analysis_write_funnel,
        [VIEW_TREE] = hp_analysis_write_tree,
        [VIEW_RANKING] = hp_analysis_write_bottlenecks,
    };
    const cJSON *args = view->call->args;
    enum view chosen = view_of(args);
    if (chosen == VIEW_HITS) {
        hp_hits_write_text(view, out, hp_json_text(args, bottleneck_param.name),
                           hp_json_number(args, min_pct_param.name));
    } else if (!view->result->run) {
        fputs("No runs found with top-down values that match. --last reaches further back, and "
              "`hotprof collect` makes one.\n",
              out);
    } else {
        hp_analysis_write_heading(view, out, view->result->run);
        fputc('\n', out);
        writers[chosen](view, out, view->data);
    }
    return NULL;
}

static struct hp_error *write_csv(const struct hp_view *view, FILE *out)
{
    hp_analysis_write_csv(
        out,
        view_of(view->call->args) == VIEW_HITS
            ? "run_id,started_at,process_name,labels,level,metric_name,avg_value,unit,match,"
              "truncated"
            : "metric_name,path,value,unit,level,kind,slot_ancestor,slot_ancestor_value",
        view->data);
    return NULL;
}

static const struct hp_op query_op = {
    .command = "query",
    .order = 70,
    .summary = "show the bottlenecks, tree or funnel of a stored top-down run",
    .details = "Without a view, it shows the deepest bottlenecks. Of several views, the first "
               "listed here wins.",
    .params =
        HP_PARAMS(&bottleneck_param, &funnel_param, &tree_param, &bottlenecks_param, &run_id_param,
                  HP_FILTER_PARAMS, &min_pct_param, &top_param, &level_param, &hp_param_db),
    .run = query,
    .render = {[HP_FORMAT_TEXT] = write_text,
               [HP_FORMAT_CSV] = write_csv,
               [HP_FORMAT_HTML] = hp_report_write_html},
};
HP_REGISTER(hp_op, query_op)
