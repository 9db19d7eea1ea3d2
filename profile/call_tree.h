// Stacks merged by function, from the outermost caller down.
#ifndef HP_PROFILE_CALL_TREE_H
#define HP_PROFILE_CALL_TREE_H

#include "profile/selection.h"

// In place of a function: the root, and the node under which cut stacks hang.
enum {
    HP_CALL_ROOT = UINT32_MAX,
    HP_CALL_TRUNCATED = UINT32_MAX - 1
};

struct hp_call_node {
    uint32_t function;
    uint32_t parent, first_child, next_sibling; // 0 ends a list; children come heaviest first
    uint64_t self_samples, total_samples;
    double self_weight, total_weight;
};

// Node 0 is the root, and a parent precedes its children.
typedef HP_VEC(struct hp_call_node) hp_call_tree;

// The caller frees `items`.
hp_call_tree hp_call_tree_build(const struct hp_selection *selection);

// As above, but a function's calls to itself add no level. With `roots`, a flag per function, the
// tree holds only what those functions call, and they are the root's children. A node with less
// than `least_share` of the tree's weight may be a leaf that counts all below it as its own.
hp_call_tree hp_call_tree_outline(const struct hp_selection *selection, const bool *roots,
                                  double least_share);

#define HP_TRUNCATED_NAME "[truncated]"
#define HP_MISSED_NAME "[not sampled]"

const char *hp_call_node_name(const struct hp_profile *profile, const struct hp_call_node *node);

static inline bool hp_call_node_is_own(const struct hp_profile *profile,
                                       const struct hp_call_node *node)
{
    return node->function < HP_CALL_TRUNCATED && hp_profile_is_own_code(profile, node->function);
}

#endif
