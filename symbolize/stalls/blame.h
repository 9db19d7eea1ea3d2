// Which instruction held up a sample. An interrupt waits for the oldest instruction to retire, and
// so its sample falls on the one that runs next.
#ifndef HP_SYMBOLIZE_STALLS_BLAME_H
#define HP_SYMBOLIZE_STALLS_BLAME_H

#include "symbolize/stalls/flow.h"

struct hp_blame {
    // None if the code does not tell. Several are copies of one operation on different ways to the
    // sample; the first stands for them all, provided that they have one source line.
    uint32_t steps[HP_MOST_WAYS];
    size_t count;
    uint32_t since; // the registers written after the culprit and before the sample
};

struct hp_blame hp_blame(const struct hp_flow *flow, uint32_t sampled_step);

#endif
