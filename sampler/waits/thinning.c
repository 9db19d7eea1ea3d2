#include "sampler/waits/thinning.h"

#include "base/cleanup.h"

enum {
    WINDOW_NS = 100000000,
    MOST_SAMPLES = 200, // in a window
    MOST_FEW_SAMPLES = 1000,
};

static enum hp_thinning_level level_for(uint64_t switches)
{
    return switches <= MOST_SAMPLES                                          ? HP_SAMPLE_EACH
           : switches <= (uint64_t)MOST_FEW_SAMPLES * HP_FEW_SWITCHES_PERIOD ? HP_SAMPLE_FEW
                                                                             : HP_SAMPLE_NONE;
}

// It thins as soon as a window is full, and relents only after one that was half empty.
bool hp_thinning_adapt(struct hp_thinning *thinning, uint64_t switches, uint64_t now_ns)
{
    enum hp_thinning_level before = thinning->level;
    thinning->switches += switches;
    thinning->level = HP_MAX(before, level_for(thinning->switches));
    if (now_ns - thinning->since_ns >= WINDOW_NS)
        *thinning = (struct hp_thinning){HP_MIN(thinning->level, level_for(2 * thinning->switches)),
                                         now_ns, 0};
    return thinning->level != before;
}
