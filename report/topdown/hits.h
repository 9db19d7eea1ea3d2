// The stored runs in which a given node was high.
#ifndef HP_REPORT_TOPDOWN_HITS_H
#define HP_REPORT_TOPDOWN_HITS_H

#include "report/answer.h"
#include "tma/analysis/breakdown.h"

struct hp_hit {
    const struct hp_run *run;
    size_t run_index;
    struct hp_node node; // without its relatives
    const char *core;    // "" unless the CPU is hybrid
};

typedef HP_VEC(struct hp_hit) hp_hit_list;

struct hp_hits {
    struct hp_answer answer;
    const char *name;
    double min_pct;
    bool is_exact, truncated;
    hp_hit_list rows; // the highest first
    struct hp_string_table strings;
};

// `runs` have their metrics. `name` is a node at any depth; if no run has one of that name, it is
// any part of a path. `*out` is a struct hp_hits, and is to be destroyed even after a failure.
HP_MUST_USE struct hp_error *hp_hits_find(const hp_run_list *runs, const char *name, double min_pct,
                                          struct hp_answer **out);

#endif
