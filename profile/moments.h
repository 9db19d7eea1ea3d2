// When samples were taken. Ticks lengthen as a run grows, so that memory stays within a budget
// while each sample's count and weight stay whole.
#ifndef HP_PROFILE_MOMENTS_H
#define HP_PROFILE_MOMENTS_H

#include <stdint.h>

#include "base/vec.h"

enum {
    HP_FINEST_TICK_NS = 250000,
    // Beyond the one that each sample row needs.
    HP_SPARE_MOMENTS = 1 << 17,
};

// What one tick adds to a sample row.
struct hp_moment {
    uint32_t sample, tick;
    uint64_t count, weight;
};

struct hp_moments {
    int64_t tick_ns; // 0 if there are no times; else HP_FINEST_TICK_NS times a power of two
    HP_VEC(struct hp_moment) rows;
    hp_index_vec latest; // while adding: by sample, its last row plus one
};

// `time_ns` counts from the start of the run, and should mostly rise.
void hp_moments_add(struct hp_moments *moments, int64_t time_ns, uint32_t sample, uint64_t count,
                    uint64_t weight);

// Makes ticks at least this long.
void hp_moments_coarsen(struct hp_moments *moments, int64_t tick_ns);

// Leaves it without times.
void hp_moments_deinit(struct hp_moments *moments);

#endif
