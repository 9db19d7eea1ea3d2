#include "profile/call_tree.h"

static uint32_t child_of(hp_call_tree *tree, struct hp_map *index, uint32_t parent,
                         uint32_t function)
{
    return HP_FIND_OR_PUSH(index, parent, function, *tree,
                           {.function = function, .parent = parent});
}

static int lightest_first(const void *left, const void *right, void *nodes)
{
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    const struct hp_call_node *node = nodes;
    return node[a].total_weight != node[b].total_weight
               ? HP_ORDER(node[a].total_weight, node[b].total_weight)
               : HP_ORDER(b, a);
}

static void sum_and_link(hp_call_tree *tree)
{
    HP_AUTO_VEC hp_index_vec order = {0};
    for (size_t i = tree->count; i--;) {
        struct hp_call_node *node = &tree->items[i], *parent = &tree->items[node->parent];
        node->total_samples += node->self_samples;
        node->total_weight += node->self_weight;
        if (i && node->total_samples) {
            parent->total_samples += node->total_samples;
            parent->total_weight += node->total_weight;
            HP_PUSH(order, i);
        }
    }
    if (order.items)
        qsort_r(order.items, order.count, sizeof(*order.items), lightest_first, tree->items);
    HP_EACH (index, order) {
        struct hp_call_node *parent = &tree->items[tree->items[*index].parent];
        tree->items[*index].next_sibling = parent->first_child;
        parent->first_child = *index;
    }
}

static hp_call_tree build(const struct hp_selection *selection, bool folds_recursion,
                          const bool *roots)
{
    const struct hp_profile *profile = selection->profile;
    size_t count = profile->stacks.count;
    HP_AUTO_FREE bool *used = hp_alloc(count, sizeof(*used));
    HP_EACH (sample, selection->samples)
        used[sample->stack] = true;
    for (size_t i = count; i--;)
        used[profile->stacks.items[i].parent] |= used[i];

    hp_call_tree tree = {0};
    HP_PUSH(tree, {.function = HP_CALL_ROOT});
    HP_SCOPED(hp_map_deinit) struct hp_map index = {0};
    HP_AUTO_FREE uint32_t *node_of = hp_alloc(count, sizeof(*node_of));
    if (used[HP_STACK_TRUNCATED] && !roots)
        node_of[HP_STACK_TRUNCATED] = child_of(&tree, &index, 0, HP_CALL_TRUNCATED);
    for (size_t i = HP_STACK_ROOTS; i < count; i++) {
        if (!used[i])
            continue;
        const struct hp_location *location =
            &profile->locations.items[profile->stacks.items[i].location];
        node_of[i] = node_of[profile->stacks.items[i].parent];
        for (uint32_t frame = location->frame_count; frame--;) {
            uint32_t function = profile->frames.items[location->first_frame + frame].function;
            bool above_roots = roots && !node_of[i] && !roots[function];
            if (!above_roots && !(folds_recursion && tree.items[node_of[i]].function == function))
                node_of[i] = child_of(&tree, &index, node_of[i], function);
        }
    }

    HP_EACH (sample, selection->samples) {
        if (!node_of[sample->stack])
            continue;
        tree.items[node_of[sample->stack]].self_samples += sample->count;
        tree.items[node_of[sample->stack]].self_weight += sample->weight;
    }
    sum_and_link(&tree);
    return tree;
}

hp_call_tree hp_call_tree_build(const struct hp_selection *selection)
{
    return build(selection, false, NULL);
}

hp_call_tree hp_call_tree_outline(const struct hp_selection *selection, const bool *roots)
{
    return build(selection, true, roots);
}

const char *hp_call_node_name(const struct hp_profile *profile, const struct hp_call_node *node)
{
    if (node->function == HP_CALL_ROOT)
        return "all";
    return node->function == HP_CALL_TRUNCATED ? HP_TRUNCATED_NAME
                                               : profile->functions.items[node->function].name;
}
