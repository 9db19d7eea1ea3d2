// When samples were taken. Ticks lengthen as a run grows, so that memory stays within a budget
// while each sample's count and weight stay whole.
#ifndef HP_PROFILE_MOMENTS_H
#define HP_PROFILE_MOMENTS_H

#include <stdint.h>

#include "base/vec.h"
#include "profile/stretch.h"

enum {
    HP_FINEST_TICK_NS = 250000,
    // Beyond the one that each sample row needs.
    HP_SPARE_MOMENTS = 1 << 17,
};

// What one tick adds to a sample row.
struct hp_moment {
    uint32_t sample, tick;
    uint64_t count, weight;
    uint32_t more_ticks; // over which the weight is spread, if it is a wait's
};

struct hp_moments {
    int64_t tick_ns; // 0 if there are no times; else HP_FINEST_TICK_NS times a power of two
    HP_VEC(struct hp_moment) rows;
    hp_index_vec latest; // while adding: by sample, its last row plus one
};

// `time_ns` counts from the start of the run, and should mostly rise.
void hp_moments_add(struct hp_moments *moments, int64_t time_ns, uint32_t sample, uint64_t count,
                    uint64_t weight);

// The same for a wait, whose weight is its length.
void hp_moments_add_wait(struct hp_moments *moments, int64_t start_ns, uint32_t sample,
                         uint64_t count, int64_t length_ns);

// `samples` gives the row in `into` of each sample row of `from`.
void hp_moments_merge(struct hp_moments *into, const struct hp_moments *from,
                      const uint32_t *samples);

// The part of a moment that falls in the stretch. A single tick is there if it starts there.
double hp_moment_share(const struct hp_moments *moments, const struct hp_moment *moment,
                       struct hp_stretch stretch);

// Makes ticks at least this long.
void hp_moments_coarsen(struct hp_moments *moments, int64_t tick_ns);

// Leaves it without times.
void hp_moments_deinit(struct hp_moments *moments);

#endif
