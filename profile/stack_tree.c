#include "profile/stack_tree.h"

#include "profile/call_tree.h"

uint32_t hp_stack_tree_child(struct hp_stack_tree *tree, uint32_t parent, uint32_t label)
{
    if (!tree->nodes.count)
        HP_PUSH(tree->nodes, {0});
    return HP_FIND_OR_PUSH(&tree->children, parent, label, tree->nodes,
                           {parent, label, tree->nodes.items[parent].depth + 1});
}

static uint32_t add_frame(struct hp_stack_tree *tree, uint32_t parent,
                          const struct hp_location *location, const struct hp_frame *frame)
{
    return hp_stack_tree_child(tree, parent,
                               tree->label ? tree->label(tree->context, location, frame)
                               : frame     ? frame->function
                                           : HP_CALL_TRUNCATED);
}

uint32_t hp_stack_tree_add(struct hp_stack_tree *tree, uint32_t root,
                           const struct hp_profile *profile, uint32_t stack)
{
    uint32_t node = 0;
    while (stack >= HP_STACK_ROOTS &&
           !(node = hp_map_get(&tree->known, (uintptr_t)profile, hp_pair(root, stack)))) {
        HP_PUSH(tree->pending, stack);
        stack = profile->stacks.items[stack].parent;
    }
    if (!node)
        node = stack == HP_STACK_TRUNCATED ? add_frame(tree, root, NULL, NULL) : root;
    while (tree->pending.count) {
        stack = tree->pending.items[--tree->pending.count];
        const struct hp_location *location =
            &profile->locations.items[profile->stacks.items[stack].location];
        for (uint32_t i = location->frame_count; i--;)
            node =
                add_frame(tree, node, location, &profile->frames.items[location->first_frame + i]);
        hp_map_put(&tree->known, (uintptr_t)profile, hp_pair(root, stack), node);
    }
    return node;
}

void hp_stack_tree_path(const struct hp_stack_tree *tree, uint32_t node, hp_index_vec *path)
{
    for (path->count = 0; node; node = tree->nodes.items[node].parent)
        HP_PUSH(*path, node);
}

void hp_stack_tree_deinit(struct hp_stack_tree *tree)
{
    free(tree->nodes.items);
    hp_map_deinit(&tree->children);
    hp_map_deinit(&tree->known);
    free(tree->pending.items);
}
