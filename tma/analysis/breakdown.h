// The top-down values of one kind of core, arranged as a tree from their dotted paths.
#ifndef HP_TMA_ANALYSIS_BREAKDOWN_H
#define HP_TMA_ANALYSIS_BREAKDOWN_H

#include "base/string_table.h"

typedef HP_VEC(struct hp_node *) hp_nodes;

struct hp_node {
    const char *path, *unit;
    double value;       // NaN if it was not measured
    const char *reason; // why not, or NULL
    bool over_threshold;

    // Set by the breakdown.
    int level; // 0 for the root, and outside the tree
    bool critical;
    const char *unreliable; // why its value cannot be right, in words that follow its name; or NULL
    struct hp_node *parent;
    hp_nodes children; // as hp_node_order() puts them
};

struct hp_breakdown {
    const char *core;     // its PMU, or ""
    const char *estimate; // why the tree is only an estimate, or NULL
    double counted_pct;   // the least share of the time that a counter ran; NaN if unknown
    struct hp_node root;
    hp_nodes nodes;  // the tree, depth first
    hp_nodes others; // metrics outside it
    struct hp_string_table strings;
};

HP_NEVER_NULL struct hp_breakdown *hp_breakdown_create(const char *core);
void hp_breakdown_destroy(struct hp_breakdown *breakdown);
HP_DEFINE_CLEANUP(hp_breakdown, hp_breakdown_destroy)

// Copies a metric in, in any order. Ancestors that never come are there as not measured.
void hp_breakdown_add(struct hp_breakdown *breakdown, struct hp_node metric);

// Orders the tree and marks its critical path. Call it once, after the last metric.
void hp_breakdown_finish(struct hp_breakdown *breakdown);

// In the tree or outside it; NULL if absent.
const struct hp_node *hp_breakdown_find(const struct hp_breakdown *breakdown, const char *path);

// NaN if absent.
double hp_breakdown_value(const struct hp_breakdown *breakdown, const char *path);

bool hp_unit_is_percentage(const char *unit);
bool hp_unit_is_slots(const char *unit);

// Leaves out estimates such as "% Slots_Estimated", which can exceed their parent.
bool hp_unit_is_counted_slots(const char *unit);

// Whether its value is a part of the 100% of slots. The others cannot be added to or ranked with
// these.
bool hp_node_is_slot_share(const struct hp_node *node);

// Retiring, and Light_Operations with all below it.
bool hp_node_is_useful(const struct hp_node *node);

// Unreliable ones last; before that shares of slots first, then the largest first, then by path.
int hp_node_order(const struct hp_node *a, const struct hp_node *b);
void hp_nodes_sort(hp_nodes *nodes);

#endif
