// How one tree differs from another.
#ifndef HP_TMA_ANALYSIS_DIFFERENCE_H
#define HP_TMA_ANALYSIS_DIFFERENCE_H

#include "base/verdict.h"
#include "tma/analysis/breakdown.h"

struct hp_difference {
    const struct hp_node *a, *b; // one may be NULL
    double delta;                // b - a; NaN unless both were measured, in the same unit
    enum hp_verdict verdict;     // unknown without a delta
};

typedef HP_VEC(struct hp_difference) hp_differences;

// The caller frees `items` of these two.

// The metrics that can be compared: shares of slots, the other nodes, then the rest; each by how
// far they moved.
hp_differences hp_differences_by_size(const struct hp_breakdown *a, const struct hp_breakdown *b);

// The nodes of either tree, each before its children.
hp_differences hp_differences_by_tree(const struct hp_breakdown *a, const struct hp_breakdown *b);

#endif
