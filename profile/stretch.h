// A part of a run's time, counted from its start.
#ifndef HP_PROFILE_STRETCH_H
#define HP_PROFILE_STRETCH_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/cleanup.h"

// Zero is the whole run.
struct hp_stretch {
    int64_t from_ns, to_ns; // `to_ns` is exclusive, and 0 for the run's end
};

static inline bool hp_stretch_is_whole(struct hp_stretch stretch)
{
    return !stretch.from_ns && !stretch.to_ns;
}

// How much of the time from `start_ns` to `end_ns` lies in it.
static inline int64_t hp_stretch_overlap_ns(struct hp_stretch stretch, int64_t start_ns,
                                            int64_t end_ns)
{
    int64_t last_ns = stretch.to_ns ? HP_MIN(stretch.to_ns, end_ns) : end_ns;
    return HP_MAX(last_ns - HP_MAX(stretch.from_ns, start_ns), 0);
}

// The same for a run of this length.
static inline double hp_stretch_seconds(struct hp_stretch stretch, double wall_seconds)
{
    double end = stretch.to_ns ? fmin(stretch.to_ns / 1e9, wall_seconds) : wall_seconds;
    return stretch.from_ns ? fmax(end - stretch.from_ns / 1e9, 0) : end;
}

#endif
