#include "tma/analysis/difference.h"

#include <math.h>

#include "base/text.h"

static const double UNCHANGED_BELOW = 0.05;

static enum hp_verdict judge(const struct hp_node *node, double delta)
{
    bool more_is_better = hp_equal(node->path, "Retiring");
    if (fabs(delta) < UNCHANGED_BELOW)
        return HP_UNCHANGED;
    if (!hp_node_is_slot_share(node) || (hp_node_is_useful(node) && !more_is_better))
        return HP_CHANGED;
    return (delta > 0) == more_is_better ? HP_IMPROVED : HP_REGRESSED;
}

static struct hp_difference differ(const struct hp_node *a, const struct hp_node *b)
{
    struct hp_difference difference = {a, b, NAN, HP_VERDICT_UNKNOWN};
    if (!a || !b || isnan(b->value - a->value))
        return difference;
    if (hp_equal(a->unit, b->unit) || (hp_unit_is_slots(a->unit) && hp_unit_is_slots(b->unit))) {
        // Rounded, so that 32.3 - 31.3 meets a threshold of 1.
        difference.delta = round((b->value - a->value) * 1e9) / 1e9 + 0.0;
        difference.verdict =
            a->unreliable || b->unreliable ? HP_CHANGED : judge(a, difference.delta);
    }
    return difference;
}

static int group_of(const struct hp_node *node)
{
    return hp_node_is_slot_share(node) ? 0 : node->level ? 1 : 2;
}

static int by_size(const void *left, const void *right)
{
    const struct hp_difference *x = left, *y = right;
    int order =
        HP_ORDER(x->a->unreliable || x->b->unreliable, y->a->unreliable || y->b->unreliable);
    if (!order)
        order = HP_ORDER(group_of(x->a), group_of(y->a));
    if (!order)
        order = HP_ORDER(fabs(y->delta), fabs(x->delta));
    return order ? order : strcmp(x->a->path, y->a->path);
}

// Intel renamed DRAM_Bound on its servers, which changed the paths below it too. The caller frees
// the result.
static char *path_in(const struct hp_breakdown *tree, const char *path)
{
    static const char *const names[] = {"Backend_Bound.Memory_Bound.DRAM_Bound",
                                        "Backend_Bound.Memory_Bound.L3_Miss_Bound"};
    for (int i = 0; i < 2; i++)
        if (hp_starts_with(path, names[i]) && !hp_breakdown_find(tree, names[i]) &&
            hp_breakdown_find(tree, names[!i]))
            return hp_format("%s%s", names[!i], path + strlen(names[i]));
    return hp_strdup(path);
}

static const struct hp_node *counterpart(const struct hp_breakdown *tree, const char *path)
{
    HP_AUTO_FREE char *own = path_in(tree, path);
    return hp_breakdown_find(tree, own);
}

static void add_common(const hp_nodes *of_a, const struct hp_breakdown *b, hp_differences *out)
{
    HP_EACH (node, *of_a) {
        struct hp_difference difference = differ(*node, counterpart(b, (*node)->path));
        if (difference.verdict)
            HP_PUSH(*out, difference);
    }
}

hp_differences hp_differences_by_size(const struct hp_breakdown *a, const struct hp_breakdown *b)
{
    hp_differences differences = {0};
    add_common(&a->nodes, b, &differences);
    add_common(&a->others, b, &differences);
    HP_SORT(differences, by_size);
    return differences;
}

hp_differences hp_differences_by_tree(const struct hp_breakdown *a, const struct hp_breakdown *b)
{
    HP_AUTO(hp_breakdown) struct hp_breakdown *both = hp_breakdown_create("");
    HP_EACH (node, a->nodes)
        hp_breakdown_add(both, **node);
    HP_EACH (node, b->nodes) {
        struct hp_node renamed = **node;
        HP_AUTO_FREE char *path = path_in(a, renamed.path);
        renamed.path = path;
        hp_breakdown_add(both, renamed);
    }
    hp_breakdown_finish(both);
    hp_differences differences = {0};
    HP_EACH (node, both->nodes)
        HP_PUSH(differences,
                differ(hp_breakdown_find(a, (*node)->path), counterpart(b, (*node)->path)));
    return differences;
}
