// Chooses how many context switches are sampled: each, one in a prime number of them, or none.
#ifndef HP_SAMPLER_WAITS_THINNING_H
#define HP_SAMPLER_WAITS_THINNING_H

#include <stdbool.h>
#include <stdint.h>

// Zero samples each.
struct hp_thinning {
    enum hp_thinning_level {
        HP_SAMPLE_EACH,
        HP_SAMPLE_FEW,
        HP_SAMPLE_NONE
    } level;
    uint64_t since_ns, switches; // of the window at hand
};

enum {
    HP_FEW_SWITCHES_PERIOD = 101
};

// Counts switches off a CPU since the last call. Returns whether the level changed.
bool hp_thinning_adapt(struct hp_thinning *thinning, uint64_t switches, uint64_t now_ns);

#endif
