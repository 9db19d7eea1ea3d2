// Which stored runs are wanted.
#ifndef HP_STORE_FILTER_H
#define HP_STORE_FILTER_H

#include <stdint.h>

#include "base/clock.h"
#include "base/json.h"

// Zero matches every run. Text is matched exactly.
struct hp_run_filter {
    const char *process;
    const cJSON *labels;    // an object of strings, all of which a run must have
    double max_age_seconds; // 0 or NaN for any age
    double min_age_seconds; // likewise; only for hotprof's own runs
    bool with_profile, with_utilisation;
    bool with_topdown; // topdown-profiler's runs match this, although they have metrics only
    size_t limit;      // 0 for all
    bool with_metrics; // also fill in `metrics` of the runs that are found
};

// The time since the epoch at which a run of this age started; 0 for NaN.
static inline int64_t hp_time_ago_ns(double seconds)
{
    int64_t now_ns = hp_clock_ns(CLOCK_REALTIME);
    return seconds * HP_NS_PER_SECOND < now_ns ? now_ns - (int64_t)(seconds * HP_NS_PER_SECOND) : 0;
}

#endif
