#include "tma/analysis/ranking.h"

static bool qualifies(const struct hp_node *node, const struct hp_ranking *ranking)
{
    return node->value >= ranking->min_pct && !hp_node_is_useful(node) &&
           (!ranking->depth || node->level <= ranking->depth);
}

static bool is_slot_bottleneck(const struct hp_node *node, const struct hp_ranking *ranking)
{
    return hp_node_is_slot_share(node) && !node->unreliable && qualifies(node, ranking);
}

// Deeper details are fractions of something that is itself no share of the slots, so their size
// says nothing about what they cost.
static bool is_detail(const struct hp_node *node, const struct hp_ranking *ranking)
{
    return !hp_node_is_slot_share(node) && !node->unreliable && qualifies(node, ranking) &&
           is_slot_bottleneck(node->parent, ranking);
}

static struct hp_node *largest_child(const struct hp_node *node, const struct hp_ranking *ranking)
{
    HP_EACH (child, node->children)
        if (is_slot_bottleneck(*child, ranking))
            return *child;
    return NULL;
}

// Where a level-2 node leads; a level-1 node stands only if none of its children does. Else NULL.
static struct hp_node *deepest_from(struct hp_node *node, const struct hp_ranking *ranking)
{
    if (node->level != 2)
        return node->level == 1 && !largest_child(node, ranking) ? node : NULL;
    for (struct hp_node *child; (child = largest_child(node, ranking));)
        node = child;
    return node;
}

static int by_parent(const void *left, const void *right)
{
    const struct hp_node *a = *(struct hp_node *const *)left, *b = *(struct hp_node *const *)right;
    int order = hp_node_order(a->parent, b->parent);
    return order ? order : hp_node_order(a, b);
}

hp_nodes hp_rank_bottlenecks(const struct hp_breakdown *breakdown, struct hp_ranking ranking)
{
    hp_nodes ranked = {0};
    HP_AUTO_VEC hp_nodes details = {0};
    HP_EACH (node, breakdown->nodes) {
        struct hp_node *found = is_slot_bottleneck(*node, &ranking) ? *node : NULL;
        if (found && ranking.deepest)
            found = deepest_from(found, &ranking);
        if (found)
            HP_PUSH(ranked, found);
        if (is_detail(*node, &ranking))
            HP_PUSH(details, *node);
    }
    hp_nodes_sort(&ranked);
    HP_SORT(details, by_parent);
    size_t most = ranking.top ? (size_t)ranking.top : SIZE_MAX;
    ranked.count = HP_MIN(ranked.count, most);
    details.count = HP_MIN(details.count, most);
    HP_EACH (detail, details)
        HP_PUSH(ranked, *detail);
    HP_EACH (node, breakdown->nodes)
        if (ranked.count && (*node)->unreliable && qualifies(*node, &ranking))
            HP_PUSH(ranked, *node);
    return ranked;
}
