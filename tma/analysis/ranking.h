// Which nodes of a tree are its bottlenecks.
#ifndef HP_TMA_ANALYSIS_RANKING_H
#define HP_TMA_ANALYSIS_RANKING_H

#include "tma/analysis/breakdown.h"

struct hp_ranking {
    double min_pct;
    int top;      // of each kind; 0 is all
    int depth;    // nodes below this level are left out; 0 leaves out none
    bool deepest; // only where each level-2 node leads, in place of every node
};

// Shares of slots, largest first. Then their children in other units, by the parent's share and
// then by their own value. Unreliable nodes follow, and only if there are others. The caller frees
// `items`.
hp_nodes hp_rank_bottlenecks(const struct hp_breakdown *breakdown, struct hp_ranking ranking);

#endif
