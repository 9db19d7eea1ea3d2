// Stacks of one or more profiles, merged frame by frame under labels that the caller gives. It
// grows as stacks are asked for, so the cost is that of the stacks in use.
#ifndef HP_PROFILE_STACK_TREE_H
#define HP_PROFILE_STACK_TREE_H

#include "profile/profile.h"

struct hp_stack_tree_node {
    uint32_t parent, label, depth;
};

struct hp_stack_tree {
    // Both pointers are NULL for what stands above a cut stack. If `label` is NULL, a label is the
    // frame's function, or HP_CALL_TRUNCATED.
    uint32_t (*label)(void *context, const struct hp_location *location,
                      const struct hp_frame *frame);
    void *context;
    // Node 0 is the root, once there is any, and a parent precedes its children.
    HP_VEC(struct hp_stack_tree_node) nodes;

    // The rest is private.
    struct hp_map children, known;
    hp_index_vec pending;
};

uint32_t hp_stack_tree_child(struct hp_stack_tree *tree, uint32_t parent, uint32_t label);

// The node of the stack's innermost frame, when its outermost hangs under `root`.
uint32_t hp_stack_tree_add(struct hp_stack_tree *tree, uint32_t root,
                           const struct hp_profile *profile, uint32_t stack);

// Replaces `*path` with the nodes from `node` up to, but without, the root.
void hp_stack_tree_path(const struct hp_stack_tree *tree, uint32_t node, hp_index_vec *path);

void hp_stack_tree_deinit(struct hp_stack_tree *tree);

#endif
