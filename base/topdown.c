#include "base/topdown.h"

const struct hp_member hp_topdown_members[] = {
    HP_MEMBER(hp_topdown, level),
    HP_MEMBER(hp_topdown, cpu_id),
    HP_MEMBER(hp_topdown, user_only),
    {0},
};
const struct hp_member hp_topdown_tree_members[] = {
    HP_MEMBER(hp_topdown_tree, pmu),
    HP_MEMBER(hp_topdown_tree, model),
    HP_MEMBER(hp_topdown_tree, model_title),
    HP_MEMBER(hp_topdown_tree, estimate, .optional = true),
    HP_MEMBER(hp_topdown_tree, core_seconds),
    HP_MEMBER(hp_topdown_tree, groups),
    HP_MEMBER(hp_topdown_tree, counted_pct),
    {0},
};
const struct hp_member hp_topdown_metric_members[] = {
    HP_MEMBER(hp_topdown_metric, name),
    HP_MEMBER(hp_topdown_metric, path),
    HP_MEMBER(hp_topdown_metric, level),
    HP_MEMBER(hp_topdown_metric, value),
    HP_MEMBER(hp_topdown_metric, unit),
    HP_MEMBER(hp_topdown_metric, reason, .optional = true),
    HP_MEMBER(hp_topdown_metric, over_threshold, .optional = true, .is_flag = true),
    HP_MEMBER(hp_topdown_metric, counted_pct, .optional = true),
    HP_MEMBER(hp_topdown_metric, note, .optional = true),
    {0},
};

const struct hp_member hp_topdown_source_members[] = {
    HP_MEMBER(hp_topdown_source, pmu),
    HP_MEMBER(hp_topdown_source, model),
    HP_MEMBER(hp_topdown_source, event),
    HP_MEMBER(hp_topdown_source, smt),
    HP_MEMBER(hp_topdown_source, group),
    HP_MEMBER(hp_topdown_source, share),
    HP_MEMBER(hp_topdown_source, sample_rate),
    HP_MEMBER(hp_topdown_source, unplaced),
    {0},
};

void hp_topdown_destroy(struct hp_topdown *topdown)
{
    if (!topdown)
        return;
    HP_EACH (tree, topdown->trees)
        free(tree->metrics.items);
    free(topdown->trees.items);
    free(topdown->sources.items);
    free(topdown->hits.items);
    hp_string_table_deinit(&topdown->strings);
    free(topdown);
}

bool hp_topdown_is_sound(const struct hp_topdown *topdown)
{
    bool sound = topdown->trees.count;
    HP_EACH (tree, topdown->trees) {
        sound &= tree->pmu && tree->model && tree->model_title;
        HP_EACH (metric, tree->metrics)
            sound &= metric->name && metric->path && metric->unit;
    }
    HP_EACH (source, topdown->sources)
        sound &= source->pmu && source->model && source->event;
    HP_EACH (hit, topdown->hits)
        sound &= hit->source < topdown->sources.count;
    return sound;
}

cJSON *hp_topdown_to_json(const struct hp_topdown *topdown, cJSON *object)
{
    hp_members_to_json(hp_topdown_members, topdown, object);
    cJSON *others = NULL;
    HP_EACH (tree, topdown->trees) {
        cJSON *json = others ? hp_json_add_object(others, NULL) : object;
        cJSON *rows =
            hp_json_add_array(hp_members_to_json(hp_topdown_tree_members, tree, json), "metrics");
        HP_EACH (metric, tree->metrics)
            hp_members_to_json(hp_topdown_metric_members, metric, hp_json_add_object(rows, NULL));
        if (!others && topdown->trees.count > 1)
            others = hp_json_add_array(object, "other_cores");
    }
    return object;
}

static void read_tree(const cJSON *json, struct hp_topdown *topdown)
{
    struct hp_topdown_tree tree = {0};
    hp_members_from_json(hp_topdown_tree_members, json, &topdown->strings, &tree);
    HP_EACH_JSON (row, hp_json_get(json, "metrics")) {
        struct hp_topdown_metric metric;
        hp_members_from_json(hp_topdown_metric_members, row, &topdown->strings, &metric);
        HP_PUSH(tree.metrics, metric);
    }
    HP_PUSH(topdown->trees, tree);
}

struct hp_topdown *hp_topdown_from_json(const cJSON *object)
{
    HP_AUTO(hp_topdown) struct hp_topdown *topdown = HP_NEW(struct hp_topdown);
    hp_members_from_json(hp_topdown_members, object, &topdown->strings, topdown);
    read_tree(object, topdown);
    HP_EACH_JSON (other, hp_json_get(object, "other_cores"))
        read_tree(other, topdown);
    return hp_topdown_is_sound(topdown) ? HP_MOVE(topdown) : NULL;
}
