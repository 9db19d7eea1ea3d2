// Weight by function, module, thread and process.
#ifndef HP_PROFILE_HOTSPOTS_H
#define HP_PROFILE_HOTSPOTS_H

#include "profile/selection.h"

enum {
    HP_NO_FUNCTION = UINT32_MAX
};

struct hp_hotspot {
    uint32_t function;
    uint64_t self_samples, total_samples;
    double self_weight, total_weight; // a recursive function counts once per sample

    // Its line with the most self weight; without self weight, the hottest call it makes.
    const char *hot_file;
    uint32_t hot_line;

    // For library code: the nearest caller in the user's own code that
    // causes most of its self weight, and how much. Else HP_NO_FUNCTION.
    uint32_t own_caller;
    double own_caller_weight;
};

typedef HP_VEC(struct hp_hotspot) hp_hotspots;

// Every function on a selected stack, by falling self and then total weight. The caller frees
// `items`.
hp_hotspots hp_hotspots_compute(const struct hp_selection *selection);

struct hp_module_share {
    uint32_t module;
    uint64_t samples;
    double weight, unnamed_weight;
};

typedef HP_VEC(struct hp_module_share) hp_module_shares;

// Self weight of the sampled modules, falling. Modules of one path share a row.
hp_module_shares hp_module_shares_compute(const struct hp_selection *selection);

struct hp_thread_share {
    const struct hp_thread *thread; // of a process, any of its threads
    uint64_t samples;
    double weight;
};

typedef HP_VEC(struct hp_thread_share) hp_thread_shares;

// By falling weight.
hp_thread_shares hp_thread_shares_compute(const struct hp_selection *selection, bool by_process);

#endif
