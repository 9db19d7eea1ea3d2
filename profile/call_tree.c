#include "profile/call_tree.h"

enum {
    STACKS_PER_BOUND = 4,
    FEWEST_BOUNDS = 1024
};

struct growth {
    const struct hp_profile *profile;
    bool folds_recursion;
    const bool *roots;
    bool *used; // by stack
    hp_call_tree tree;
    struct hp_map children;
    // Most nodes of deep stacks are too light to show, and making them is what takes the time. So
    // weights are first summed by a hash of the path, which can only overstate a node's weight.
    double *bounds, least_weight;
    uint32_t bound_count;
    hp_index_vec paths; // by node
};

// 0 is the root's.
static uint32_t path_to(uint32_t path, uint32_t function)
{
    uint64_t mixed = (hp_pair(path, function) + 1) * 0x9e3779b97f4a7c15;
    return ((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93) >> 32 | 1;
}

static double *bound_of(const struct growth *growth, uint32_t path)
{
    return &growth->bounds[(uint64_t)path * growth->bound_count >> 32];
}

static bool adds_level(const struct growth *growth, uint32_t caller, uint32_t function)
{
    if (caller == HP_CALL_ROOT)
        return !growth->roots || growth->roots[function];
    return !growth->folds_recursion || caller != function;
}

static const struct hp_frame *frames_of(const struct hp_profile *profile, uint32_t stack,
                                        uint32_t *count)
{
    const struct hp_location *location =
        &profile->locations.items[profile->stacks.items[stack].location];
    *count = location->frame_count;
    return &profile->frames.items[location->first_frame];
}

// Returns the weight of the whole tree.
static double bound_weights(struct growth *growth, const struct hp_selection *selection)
{
    const struct hp_profile *profile = growth->profile;
    size_t count = profile->stacks.count;
    HP_AUTO_FREE double *weights = hp_alloc(count, sizeof(*weights));
    HP_EACH (sample, selection->samples)
        weights[sample->stack] += sample->weight;
    for (size_t i = count; i-- > HP_STACK_ROOTS;)
        weights[profile->stacks.items[i].parent] += weights[i];

    HP_AUTO_FREE uint32_t *path_of = hp_alloc(count, sizeof(*path_of));
    if (!growth->roots) {
        path_of[HP_STACK_TRUNCATED] = path_to(0, HP_CALL_TRUNCATED);
        *bound_of(growth, path_of[HP_STACK_TRUNCATED]) += weights[HP_STACK_TRUNCATED];
    }
    double total = growth->roots ? 0 : weights[HP_STACK_TRUNCATED];
    for (size_t i = HP_STACK_ROOTS; i < count; i++) {
        if (!growth->used[i])
            continue;
        uint32_t parent = profile->stacks.items[i].parent, path = path_of[parent], left;
        uint32_t caller = !path                     ? HP_CALL_ROOT
                          : parent < HP_STACK_ROOTS ? HP_CALL_TRUNCATED
                                                    : frames_of(profile, parent, &left)->function;
        for (const struct hp_frame *frames = frames_of(profile, i, &left); left--;) {
            if (!adds_level(growth, caller, frames[left].function))
                continue;
            total += path ? 0 : weights[i];
            caller = frames[left].function;
            path = path_to(path, caller);
            *bound_of(growth, path) += weights[i];
        }
        path_of[i] = path;
    }
    return total;
}

static uint32_t child_of(struct growth *growth, uint32_t parent, uint32_t function)
{
    uint32_t child = HP_FIND_OR_PUSH(&growth->children, parent, function, growth->tree,
                                     {.function = function, .parent = parent});
    if (growth->bounds && child == growth->paths.count) {
        uint32_t path = path_to(growth->paths.items[parent], function);
        HP_PUSH(growth->paths, path);
    }
    return child;
}

static bool is_light(const struct growth *growth, uint32_t node)
{
    return node && growth->bounds &&
           *bound_of(growth, growth->paths.items[node]) < growth->least_weight;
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

static void add_samples(struct growth *growth, const struct hp_selection *selection)
{
    const struct hp_profile *profile = growth->profile;
    HP_AUTO_FREE uint32_t *node_of = hp_alloc(profile->stacks.count, sizeof(*node_of));
    if (growth->used[HP_STACK_TRUNCATED] && !growth->roots)
        node_of[HP_STACK_TRUNCATED] = child_of(growth, 0, HP_CALL_TRUNCATED);
    for (size_t i = HP_STACK_ROOTS; i < profile->stacks.count; i++) {
        if (!growth->used[i])
            continue;
        uint32_t node = node_of[profile->stacks.items[i].parent], left;
        for (const struct hp_frame *frames = frames_of(profile, i, &left);
             !is_light(growth, node) && left--;)
            if (adds_level(growth, growth->tree.items[node].function, frames[left].function))
                node = child_of(growth, node, frames[left].function);
        node_of[i] = node;
    }

    HP_EACH (sample, selection->samples) {
        if (!node_of[sample->stack])
            continue;
        growth->tree.items[node_of[sample->stack]].self_samples += sample->count;
        growth->tree.items[node_of[sample->stack]].self_weight += sample->weight;
    }
}

static hp_call_tree build(const struct hp_selection *selection, bool folds_recursion,
                          const bool *roots, double least_share)
{
    static const double rounding_margin = 0.999;
    const struct hp_profile *profile = selection->profile;
    size_t count = profile->stacks.count;
    HP_AUTO_FREE bool *used = hp_alloc(count, sizeof(*used));
    HP_EACH (sample, selection->samples)
        used[sample->stack] = true;
    for (size_t i = count; i--;)
        used[profile->stacks.items[i].parent] |= used[i];

    struct growth growth = {profile, folds_recursion, roots, .used = used};
    HP_PUSH(growth.tree, {.function = HP_CALL_ROOT});
    if (least_share > 0) {
        growth.bound_count = FEWEST_BOUNDS + count / STACKS_PER_BOUND;
        growth.bounds = hp_alloc(growth.bound_count, sizeof(*growth.bounds));
        HP_PUSH(growth.paths, 0);
        growth.least_weight = rounding_margin * least_share * bound_weights(&growth, selection);
    }
    add_samples(&growth, selection);
    free(growth.bounds);
    free(growth.paths.items);
    hp_map_deinit(&growth.children);
    sum_and_link(&growth.tree);
    return growth.tree;
}

hp_call_tree hp_call_tree_build(const struct hp_selection *selection)
{
    return build(selection, false, NULL, 0);
}

hp_call_tree hp_call_tree_outline(const struct hp_selection *selection, const bool *roots,
                                  double least_share)
{
    return build(selection, true, roots, least_share);
}

const char *hp_call_node_name(const struct hp_profile *profile, const struct hp_call_node *node)
{
    if (node->function == HP_CALL_ROOT)
        return "all";
    return node->function == HP_CALL_TRUNCATED ? HP_TRUNCATED_NAME
                                               : profile->functions.items[node->function].name;
}
