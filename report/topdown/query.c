#include "report/topdown/query.h"

#include "report/run/report.h"
#include "report/topdown/chart.h"
#include "tma/guide/names.h"

enum {
    FUNNEL_DEPTH = 3
};

struct query {
    struct hp_answer answer;
    const struct hp_run *run;
    enum hp_query_view shown;
    int depth;
    hp_cores cores;
    HP_VEC(struct bottleneck {
        const struct hp_breakdown *core;
        const struct hp_node *node;
    }) bottlenecks;
};

static void add_value(const struct hp_node *node, cJSON *object)
{
    hp_json_add_number(object, "value", node->value);
    hp_json_add_string(object, "unit", node->unit);
    hp_json_add_number(object, "level", node->level);
    if (isnan(node->value))
        hp_json_add_string(object, "reason", node->reason ? node->reason : "not in this run");
    hp_node_add_doubt(node, object);
}

static void add_kind(const struct hp_node *node, cJSON *object)
{
    hp_json_add_string(object, "kind", hp_node_is_slot_share(node) ? "slot" : "detail");
}

static void add_marks(const struct hp_node *node, cJSON *object)
{
    if (node->over_threshold)
        hp_json_add_string(object, "status", "above_threshold");
    if (node->critical)
        hp_json_add_bool(object, "critical", true);
}

static bool within(const struct hp_node *node, int depth)
{
    return !depth || node->level <= depth;
}

static void fill_node(const struct hp_node *node, int depth, cJSON *object)
{
    hp_json_add_string(object, "name", node->level ? hp_name_leaf(node->path) : "Pipeline Slots");
    hp_json_add_string(object, "full_path", node->path);
    add_value(node, object);
    add_marks(node, object);
    if (!node->children.count || !within(node->children.items[0], depth))
        return;
    cJSON *children = hp_json_add_object(object, "children");
    HP_EACH (child, node->children)
        fill_node(*child, depth, hp_json_add_object(children, hp_name_leaf((*child)->path)));
}

static void fill_funnel(const struct hp_breakdown *core, int depth, struct hp_view *view,
                        cJSON *funnel)
{
    double useful = hp_breakdown_value(core, "Retiring");
    hp_json_add_number(funnel, "total_slots", core->root.value);
    hp_json_add_number(funnel, "useful_work_pct", useful);
    hp_json_add_number(funnel, "wasted_pct", core->root.value - useful);
    cJSON *entries = hp_json_add_array(funnel, "entries");
    HP_AUTO_VEC hp_nodes nodes = hp_nodes_shown(core, depth, view);
    HP_EACH (node, nodes) {
        cJSON *entry = hp_json_add_object(entries, NULL);
        hp_json_add_string(entry, "metric_name", (*node)->path);
        hp_json_add_string(entry, "path", hp_name_leaf((*node)->path));
        add_value(*node, entry);
        hp_json_add_bool(entry, "is_useful", hp_node_is_useful(*node));
        add_kind(*node, entry);
        add_marks(*node, entry);
    }
}

static void add_core(const struct query *query, const struct hp_breakdown *core, cJSON *object)
{
    if (query->cores.count > 1)
        hp_json_add_string(object, "core", core->core);
    if (core->estimate)
        hp_json_add_string(object, "estimate", core->estimate);
}

static void add_trees(const void *self, struct hp_view *view, cJSON *first)
{
    const struct query *query = self;
    cJSON *others = NULL;
    HP_EACH (core, query->cores) {
        cJSON *object = others ? hp_json_add_object(others, NULL) : first;
        if (query->shown == HP_QUERY_TREE)
            fill_node(&(*core)->root, query->depth, object);
        else
            fill_funnel(*core, query->depth, view, object);
        add_core(query, *core, object);
        if (!others && query->cores.count > 1)
            others = hp_json_add_array(first, "other_cores");
    }
}

static void add_bottlenecks(const void *self, struct hp_view *view, cJSON *rows)
{
    (void)view;
    const struct query *query = self;
    HP_EACH (bottleneck, query->bottlenecks) {
        const struct hp_node *node = bottleneck->node;
        bool is_detail = !hp_node_is_slot_share(node);
        HP_AUTO_FREE char *path = hp_path_with_arrows(node->path);
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "metric_name", node->path);
        hp_json_add_string(row, "path", path);
        add_value(node, row);
        add_kind(node, row);
        hp_json_add_string(row, "slot_ancestor", is_detail ? node->parent->path : "");
        hp_json_add_number(row, "slot_ancestor_value", is_detail ? node->parent->value : NAN);
        add_core(query, bottleneck->core, row);
    }
}

static void write_ranked(const struct query *query, bool details, struct hp_view *view)
{
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrlll"};
    HP_EACH (bottleneck, query->bottlenecks) {
        const struct hp_node *node = bottleneck->node;
        if (hp_node_is_slot_share(node) == details)
            continue;
        HP_AUTO_FREE char *path = hp_path_with_arrows(node->path);
        hp_table_add(&table, HP_INK_DIM, "%s",
                     hp_core_title(hp_core_name(&query->cores, bottleneck->core)));
        hp_table_add(&table, HP_INK_BOLD, "%s", hp_topdown_figure(node->value, node->unit).text);
        hp_table_add_unit(&table, node->unit);
        hp_table_add(&table, HP_INK_PLAIN, "%s", path);
        if (node->unreliable)
            hp_table_add(&table, HP_INK_YELLOW, "unreliable");
        else if (details && *node->parent->path)
            hp_table_add(&table, HP_INK_DIM, "(within %.1f%% of slots)", node->parent->value);
        else
            hp_table_add(&table, HP_INK_DIM, "%s", "");
    }
    if (table.cells.count)
        hp_print(view, details ? "\nDetails, in other units than slots\n" : "Bottlenecks\n");
    hp_table_write(&table, view);
}

static void write_text(const void *self, struct hp_view *view)
{
    const struct query *query = self;
    if (!query->run) {
        hp_advise(view, HP_INK_PLAIN,
                  "No runs found with top-down values that match. {last} reaches further back, and "
                  "{collect} makes one.\n");
        return;
    }
    hp_topdown_write_heading(query->run, &query->cores, view);
    hp_write_notes(view, &query->answer.notes, HP_NOTE_TOPDOWN_UNRELIABLE);
    hp_print(view, "\n");
    if (query->shown != HP_QUERY_BOTTLENECKS) {
        hp_topdown_write_chart(&query->cores, query->depth, query->shown == HP_QUERY_FUNNEL, view);
    } else if (query->bottlenecks.count) {
        write_ranked(query, false, view);
        write_ranked(query, true, view);
        hp_print(view, "\n");
        hp_topdown_write_advice(query->bottlenecks.items[0].node->path, view);
    } else {
        hp_print(view, "No bottleneck reaches the threshold.\n");
    }
}

static void write_csv(const cJSON *rows, FILE *out)
{
    hp_topdown_write_csv(
        out, "metric_name,path,value,unit,level,kind,slot_ancestor,slot_ancestor_value", rows);
}

static void write_page(const void *self, struct hp_view *view)
{
    const struct query *query = self;
    hp_write_page_of_run(query->run, &(struct hp_scope){0}, NULL, &query->answer.notes, view);
}

static void deinit(void *self)
{
    hp_cores_deinit(&((struct query *)self)->cores);
    free(((struct query *)self)->bottlenecks.items);
}

#define RANKED                                                                                     \
    .json = add_bottlenecks, .list_key = "bottlenecks", .csv = write_csv, .text = write_text,      \
    .deinit = deinit
#define TREES .json = add_trees, .text = write_text, .deinit = deinit

struct hp_error *hp_query(const struct hp_run *run, enum hp_query_view shown,
                          struct hp_ranking ranking, struct hp_answer **out)
{
    static const struct hp_answer_kind kinds[2][2] = {{{TREES}, {TREES, .page = write_page}},
                                                      {{RANKED}, {RANKED, .page = write_page}}};
    struct query *query =
        hp_answer_create(&kinds[shown == HP_QUERY_BOTTLENECKS][run != NULL], sizeof(*query), out);
    query->run = run;
    query->shown = shown;
    query->depth = ranking.depth || shown != HP_QUERY_FUNNEL ? ranking.depth : FUNNEL_DEPTH;
    if (!run)
        return NULL;
    HP_TRY(hp_run_require_topdown(run));
    query->cores = hp_cores_of(run);
    hp_notes_merge(&query->answer.notes, "", &run->notes);
    hp_cores_warn(&query->cores, "", &query->answer.notes);
    HP_EACH (core, query->cores) {
        HP_AUTO_VEC hp_nodes ranked = hp_rank_bottlenecks(*core, ranking);
        HP_EACH (node, ranked)
            HP_PUSH(query->bottlenecks, {*core, *node});
    }
    return NULL;
}
