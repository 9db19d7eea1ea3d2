#include "report/topdown/cores.h"

#include "base/text.h"
#include "tma/guide/names.h"

static struct hp_breakdown *from_tree(const struct hp_topdown_tree *tree)
{
    struct hp_breakdown *core = hp_breakdown_create(tree->pmu);
    core->estimate = tree->estimate;
    core->counted_pct = tree->counted_pct;
    HP_EACH (metric, tree->metrics)
        hp_breakdown_add(core, (struct hp_node){.path = metric->path,
                                                .unit = metric->unit,
                                                .value = metric->value,
                                                .reason = metric->reason,
                                                .over_threshold = metric->over_threshold > 0});
    hp_breakdown_finish(core);
    return core;
}

// The core that a metric's name belongs to, which is added if new. Leaves the path in `*name`.
static struct hp_breakdown *core_for(hp_cores *cores, const char **name)
{
    const char *slash = strchr(*name, '/');
    if (!slash || !hp_starts_with(*name, "cpu_"))
        return cores->items[0];
    HP_AUTO_FREE char *pmu = hp_strndup(*name, slash - *name);
    *name = slash + 1;
    HP_EACH (core, *cores)
        if (hp_equal((*core)->core, pmu))
            return *core;
    struct hp_breakdown *core = hp_breakdown_create(pmu);
    HP_PUSH(*cores, core);
    return core;
}

// Metrics name the PMU of every kind of core but the first, which is then the one that is missing.
static const char *unnamed_pmu(const hp_cores *cores)
{
    static const char *const pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    for (size_t i = 0; cores->count > 1 && i < HP_COUNT(pmus); i++) {
        bool named = false;
        HP_EACH (core, *cores)
            named |= hp_equal((*core)->core, pmus[i]);
        if (!named)
            return pmus[i];
    }
    return "";
}

hp_cores hp_cores_of_result(const struct hp_topdown *topdown)
{
    hp_cores cores = {0};
    HP_EACH (tree, topdown->trees)
        HP_PUSH(cores, from_tree(tree));
    return cores;
}

cJSON *hp_result_add_json(const struct hp_topdown *topdown, cJSON *object)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of_result(topdown);
    const cJSON *others = hp_json_get(hp_topdown_to_json(topdown, object), "other_cores");
    for (size_t i = 0; i < cores.count; i++) {
        cJSON *rows = hp_json_get(i ? cJSON_GetArrayItem(others, i - 1) : object, "metrics");
        for (cJSON *row = rows->child; row; row = row->next)
            hp_node_add_doubt(hp_breakdown_find(cores.items[i], hp_json_text(row, "path")), row);
    }
    return object;
}

hp_cores hp_cores_of(const struct hp_run *run)
{
    if (run->topdown)
        return hp_cores_of_result(run->topdown);
    hp_cores cores = {0};
    HP_PUSH(cores, hp_breakdown_create(""));
    HP_EACH (metric, run->metrics) {
        const char *path = metric->name;
        struct hp_breakdown *core = core_for(&cores, &path);
        hp_breakdown_add(
            core, (struct hp_node){.path = path, .unit = metric->unit, .value = metric->value});
    }
    cores.items[0]->core = unnamed_pmu(&cores);
    HP_EACH (core, cores)
        hp_breakdown_finish(*core);
    return cores;
}

void hp_cores_deinit(hp_cores *cores)
{
    HP_EACH (core, *cores)
        hp_breakdown_destroy(*core);
    free(cores->items);
}

static bool is_top_down(const struct hp_node *node)
{
    static const char *const roots[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                        "Retiring"};
    while (node->level > 1)
        node = node->parent;
    return hp_text_index(node->path, roots, HP_COUNT(roots)) < HP_COUNT(roots);
}

bool hp_run_has_topdown(const struct hp_run *run)
{
    HP_SCOPED(hp_cores_deinit) hp_cores cores = hp_cores_of(run);
    HP_EACH (core, cores)
        HP_EACH (node, (*core)->nodes)
            if (!isnan((*node)->value) && is_top_down(*node))
                return true;
    return false;
}

struct hp_error *hp_run_require_topdown(const struct hp_run *run)
{
    if (hp_run_has_topdown(run))
        return NULL;
    const struct hp_topdown_tree *tree = run->topdown ? run->topdown->trees.items : NULL;
    const char *reason = tree && tree->metrics.count ? tree->metrics.items[0].reason : NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND, "run %s has no top-down values%s%s",
                                         run->id, reason ? ": " : "", reason ? reason : ""),
                         "{collect} measures them, and {report} shows what this run has");
}

void hp_node_add_doubt(const struct hp_node *node, cJSON *row)
{
    if (node && node->unreliable && !hp_json_get(row, "unreliable"))
        hp_json_add_format(
            row, "unreliable",
            "%s %s, so its counters disagree; collect for longer, over a steady phase.",
            hp_name_leaf(node->path), node->unreliable);
}

void hp_cores_warn(const hp_cores *cores, const char *lead, hp_notes *notes)
{
    HP_EACH (core, *cores)
        HP_EACH (node, (*core)->nodes)
            if ((*node)->unreliable)
                hp_fix(hp_warn(notes, HP_NOTE_TOPDOWN_UNRELIABLE,
                               "%sUnreliable: %s %s, so its counters disagree.", lead,
                               hp_name_leaf((*node)->path), (*node)->unreliable),
                       "collect for longer, over a steady phase");
}

struct hp_branch hp_node_branch(int level, double value)
{
    return (struct hp_branch){level,
                              !level ? -1 : fmax(fabs(value), 0) + (level <= 2 ? 1e9 / level : 0)};
}

hp_nodes hp_nodes_shown(const struct hp_breakdown *core, int depth, struct hp_view *view)
{
    hp_nodes nodes = {0};
    HP_AUTO_VEC hp_branches branches = {0};
    HP_EACH (node, core->nodes) {
        if (!depth || (*node)->level <= depth) {
            HP_PUSH(nodes, *node);
            HP_PUSH(branches, hp_node_branch((*node)->level, (*node)->value));
        }
    }
    HP_AUTO_FREE bool *kept = hp_view_prune(view, "entries", &branches);
    HP_KEEP(node, nodes, kept[node - nodes.items]);
    return nodes;
}
