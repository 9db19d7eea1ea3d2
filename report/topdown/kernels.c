#include "report/topdown/kernels.h"

#include <math.h>

#include "base/text.h"

// Efficiency cores have other names for the same nodes.
static const struct kernel {
    const char *name, *root, *children[2];
} kernels[] = {
    {"pointer_chase", "Backend_Bound", {"Memory_Bound", "Resource_Bound"}},
    {"unpredictable_branch", "Bad_Speculation", {"Branch_Mispredicts", "Branch_Mispredicts"}},
    {"divider_chain", "Backend_Bound", {"Core_Bound", "Resource_Bound"}},
    {"streaming_sum", "Backend_Bound", {"Memory_Bound", "Resource_Bound"}},
};

static const struct hp_topdown_metric *named(const struct hp_topdown_tree *tree, const char *name)
{
    HP_EACH (node, tree->metrics)
        if (hp_equal(node->name, name))
            return node;
    return NULL;
}

// The largest node of a level under `parent`, which is "" for the roots. NULL unless all of them
// were measured. Slots that the other hardware thread used say nothing of the kernel.
static const struct hp_topdown_metric *largest(const struct hp_topdown_tree *tree, unsigned level,
                                               const char *parent)
{
    const struct hp_topdown_metric *best = NULL;
    HP_EACH (node, tree->metrics) {
        if (node->level != level || !hp_starts_with(node->path, parent) ||
            hp_starts_with(node->name, "SMT"))
            continue;
        if (isnan(node->value))
            return NULL;
        best = !best || node->value > best->value ? node : best;
    }
    return best;
}

// A mispredicted branch also starves the front end while it refetches, and on some cores that
// costs more slots than the wrong path did. So a large share is enough for that kernel.
static const struct hp_topdown_metric *landing_root(const struct kernel *kernel,
                                                    const struct hp_topdown_tree *tree)
{
    enum {
        LARGE_SHARE_PCT = 20
    };
    const struct hp_topdown_metric *top = largest(tree, 1, ""),
                                   *expected = named(tree, kernel->root);
    bool refetches =
        top && hp_equal(kernel->root, "Bad_Speculation") && hp_equal(top->name, "Frontend_Bound");
    return refetches && expected && expected->value >= LARGE_SHARE_PCT ? expected : top;
}

static struct hp_landing judge(const struct kernel *kernel, const struct hp_bench_result *benchmark)
{
    const struct hp_topdown_tree none = {0}, *tree = benchmark && benchmark->topdown
                                                         ? benchmark->topdown->trees.items
                                                         : &none;
    const char *wanted =
        kernel->children[!named(tree, kernel->children[0]) && named(tree, kernel->children[1])];
    const struct hp_topdown_metric *root = landing_root(kernel, tree),
                                   *child = root ? largest(tree, 2, root->path) : NULL;
    // An efficiency core counts a wait for the divider under either child.
    bool landed =
        root && hp_equal(root->name, kernel->root) &&
        (!child || hp_equal(child->name, kernel->children[1]) || hp_equal(child->name, wanted));
    return (struct hp_landing){kernel->name, kernel->root,         wanted,
                               benchmark,    child ? child : root, landed};
}

struct hp_landings hp_kernels_judge(const struct hp_bench_results *results)
{
    struct hp_landings landings;
    for (size_t i = 0; i < HP_COUNT(landings.each); i++)
        landings.each[i] = judge(&kernels[i], hp_bench_result_named(results, kernels[i].name));
    return landings;
}
