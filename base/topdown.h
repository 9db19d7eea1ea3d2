// A top-down result: the plain data that passes from tma/ to a run. docs/topdown.md has its JSON.
#ifndef HP_BASE_TOPDOWN_H
#define HP_BASE_TOPDOWN_H

#include "base/members.h"

// Only "% Slots" values of the tree are shares of one whole. Others overlap, and may be negative or
// above 100.
struct hp_topdown_metric {
    const char *name, *path, *unit; // never NULL
    unsigned level;                 // 0 outside the tree
    double value;                   // NaN if it was not measured
    const char *reason;             // why not
    double over_threshold;          // the vendor's: 1 or 0; NaN if it has none or cannot tell
    double counted_pct;             // the least share of the time for which its groups were counted
    const char *note;               // an assumption that the value rests on, or NULL
};

// Of one kind of core.
struct hp_topdown_tree {
    const char *pmu, *model, *model_title; // never NULL
    const char *estimate;                  // why the vendor does not define this tree, or NULL
    double core_seconds;
    unsigned groups;                          // of counters
    double counted_pct;                       // NaN if the target never ran there
    HP_VEC(struct hp_topdown_metric) metrics; // the tree depth first, then those outside it
};

// An event behind levels 1 and 2 that was sampled on a period of its own.
struct hp_topdown_source {
    const char *pmu, *model, *event; // never NULL
    bool smt;
    unsigned group;     // those of one were on the counters together
    double share;       // of the time, for which they were
    double sample_rate; // what a sample adds to the event's count per second of that time
    double unplaced;    // the share of its count that is in no sample, as that of short threads
};

typedef HP_VEC(struct hp_topdown_source) hp_topdown_sources;

struct hp_topdown_hit {
    uint32_t source, tid, location; // the innermost, in the run's profile
    uint64_t count;
};

typedef HP_VEC(struct hp_topdown_hit) hp_topdown_hits;

struct hp_topdown {
    unsigned level; // that was asked for
    const char *cpu_id;
    bool user_only;
    HP_VEC(struct hp_topdown_tree) trees; // at least one; the target ran longest on the first
    hp_topdown_sources sources;           // these two are empty unless it was taken by function
    hp_topdown_hits hits;
    struct hp_string_table strings;
};

extern const struct hp_member hp_topdown_members[], hp_topdown_tree_members[],
    hp_topdown_metric_members[], hp_topdown_source_members[];

void hp_topdown_destroy(struct hp_topdown *topdown);
HP_DEFINE_CLEANUP(hp_topdown, hp_topdown_destroy)

// Whether one that was read from outside keeps the promises above.
bool hp_topdown_is_sound(const struct hp_topdown *topdown);

// Returns `object`.
cJSON *hp_topdown_to_json(const struct hp_topdown *topdown, cJSON *object);

// NULL unless `object` is a top-down result.
struct hp_topdown *hp_topdown_from_json(const cJSON *object);

#endif
