// CPU models: each one's events, top-down tree and other metrics. docs/cpus.md has the format of
// the files in tma/models, which are compiled in and parsed when a model is loaded.
#ifndef HP_TMA_MODEL_H
#define HP_TMA_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

#define HP_TMA_SLOTS_UNIT "% Slots"

enum {
    HP_TMA_DEEPEST_LEVEL = 6
};

struct hp_tma_metric {
    const char *name; // DRAM_Bound, Info_Thread_IPC
    const char *path; // Backend_Bound.Memory_Bound.DRAM_Bound; outside the tree, the name
    int level;        // 1 to 6; 0 outside the tree
    // In the tree HP_TMA_SLOTS_UNIT, "% Stalls", "% Clocks", "% Uops" and so on. May be "".
    const char *unit;
    const char *threshold; // when it matters, as in "self > 10 & parent"; or NULL
};

struct hp_tma_model {
    const char *name;     // spr
    const char *title;    // Intel Sapphire Rapids
    const char *credit;   // where the events and formulas come from
    const char *estimate; // NULL if the vendor defines the tree; else how ours falls short
    // The tree, depth first, and then the rest.
    HP_VEC(struct hp_tma_metric) metrics;
    struct hp_tma_definitions *definitions; // tma/definitions.h
};

// The name of each built-in model in turn, and NULL after the last.
const char *hp_tma_model_name(size_t index);

HP_MUST_USE struct hp_error *hp_tma_model_load(const char *name, struct hp_tma_model **out);
void hp_tma_model_destroy(struct hp_tma_model *model);
HP_DEFINE_CLEANUP(hp_tma_model, hp_tma_model_destroy)

// The model for one PMU of a processor (see struct hp_cpu), or NULL.
const char *hp_tma_model_for(const char *cpu_id, const char *pmu_name);

// By exact name; NULL if the model lacks it.
const struct hp_tma_metric *hp_tma_model_find(const struct hp_tma_model *model, const char *name);

#endif
