// The views of one run. Those of two are in comparison.c.
#include "report/topdown/analysis.h"

#include <math.h>

#include "base/text.h"
#include "report/topdown/cores.h"
#include "tma/guide/names.h"

enum {
    ROUNDING_PCT = 2 // by which a part may exceed its whole
};

static bool is_top_down(const struct hp_node *node)
{
    static const char *const roots[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                        "Retiring"};
    while (node->level > 1)
        node = node->parent;
    for (size_t i = 0; i < HP_COUNT(roots); i++)
        if (hp_equal(node->path, roots[i]))
            return true;
    return false;
}

bool hp_analysis_applies(const struct hp_run *run)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    HP_EACH (core, cores)
        HP_EACH (node, (*core)->nodes)
            if (!isnan((*node)->value) && is_top_down(*node))
                return true;
    return false;
}

struct hp_error *hp_analysis_require(const struct hp_run *run)
{
    if (hp_analysis_applies(run))
        return NULL;
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    const hp_nodes *nodes = &cores.items[0]->nodes;
    const char *reason = nodes->count ? nodes->items[0]->reason : NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_NOT_FOUND, "run %s has no top-down values%s%s", run->id,
                        reason ? ": " : "", reason ? reason : ""),
        "`hotprof collect` measures them, and `hotprof report` shows what this run has");
}

char *hp_analysis_doubt(const struct hp_node *node)
{
    if (!node->parent || !hp_unit_is_counted_slots(node->unit) ||
        !hp_unit_is_counted_slots(node->parent->unit) ||
        !(node->value > node->parent->value + ROUNDING_PCT))
        return NULL;
    return hp_format("%s exceeds its parent, so its counters disagree; collect for longer, over a "
                     "steady phase.",
                     hp_name_leaf(node->path));
}

static bool within(const struct hp_node *node, int depth)
{
    return !depth || node->level <= depth;
}

static void add_value(const struct hp_node *node, cJSON *object)
{
    hp_json_add_number(object, "value", node->value);
    hp_json_add_string(object, "unit", node->unit);
    hp_json_add_number(object, "level", node->level);
    if (isnan(node->value))
        hp_json_add_string(object, "reason", node->reason ? node->reason : "not in this run");
    HP_AUTO_FREE char *doubt = hp_analysis_doubt(node);
    if (doubt)
        hp_json_add_string(object, "unreliable", doubt);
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

static void fill_tree(const struct hp_breakdown *core, int depth, cJSON *tree)
{
    fill_node(&core->root, depth, tree);
}

static void fill_funnel(const struct hp_breakdown *core, int depth, cJSON *funnel)
{
    double useful = hp_breakdown_value(core, "Retiring");
    hp_json_add_number(funnel, "total_slots", core->root.value);
    hp_json_add_number(funnel, "useful_work_pct", useful);
    hp_json_add_number(funnel, "wasted_pct", core->root.value - useful);
    cJSON *entries = hp_json_add_array(funnel, "entries");
    HP_EACH (node, core->nodes) {
        if (!within(*node, depth))
            continue;
        cJSON *entry = hp_json_add_object(entries, NULL);
        hp_json_add_string(entry, "metric_name", (*node)->path);
        hp_json_add_string(entry, "path", hp_name_leaf((*node)->path));
        add_value(*node, entry);
        hp_json_add_bool(entry, "is_useful", hp_node_is_useful(*node));
        add_kind(*node, entry);
        add_marks(*node, entry);
    }
}

static cJSON *for_each_core(const struct hp_run *run, int depth,
                            void (*fill)(const struct hp_breakdown *, int, cJSON *))
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    cJSON *first = hp_allocated(cJSON_CreateObject()), *others = NULL;
    HP_EACH (core, cores) {
        cJSON *object = others ? hp_json_add_object(others, NULL) : first;
        fill(*core, depth, object);
        hp_cores_name(&cores, *core, object);
        if ((*core)->estimate)
            hp_json_add_string(object, "estimate", (*core)->estimate);
        if (!others && cores.count > 1)
            others = hp_json_add_array(first, "other_cores");
    }
    return first;
}

cJSON *hp_analysis_tree(const struct hp_run *run, int depth)
{
    return for_each_core(run, depth, fill_tree);
}

cJSON *hp_analysis_funnel(const struct hp_run *run, int depth)
{
    return for_each_core(run, depth, fill_funnel);
}

static char *with_arrows(const struct hp_node *node)
{
    if (node->level == 1)
        return hp_strdup(node->path);
    HP_AUTO_FREE char *above = with_arrows(node->parent);
    return hp_format("%s -> %s", above, hp_name_leaf(node->path));
}

static void fill_bottleneck(const struct hp_node *node, cJSON *row)
{
    bool is_detail = !hp_node_is_slot_share(node);
    HP_AUTO_FREE char *path = with_arrows(node);
    hp_json_add_string(row, "metric_name", node->path);
    hp_json_add_string(row, "path", path);
    add_value(node, row);
    add_kind(node, row);
    hp_json_add_string(row, "slot_ancestor", is_detail ? node->parent->path : "");
    hp_json_add_number(row, "slot_ancestor_value", is_detail ? node->parent->value : NAN);
}

cJSON *hp_analysis_bottlenecks(const struct hp_run *run, struct hp_ranking ranking)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    cJSON *rows = hp_allocated(cJSON_CreateArray());
    HP_EACH (core, cores) {
        HP_AUTO_VEC hp_nodes ranked = hp_rank_bottlenecks(*core, ranking);
        HP_EACH (node, ranked) {
            cJSON *row = hp_json_add_object(rows, NULL);
            fill_bottleneck(*node, row);
            hp_cores_name(&cores, *core, row);
            if ((*core)->estimate)
                hp_json_add_string(row, "estimate", (*core)->estimate);
        }
    }
    return rows;
}
