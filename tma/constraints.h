// Which events a PMU can count at the same time.
#ifndef HP_TMA_CONSTRAINTS_H
#define HP_TMA_CONSTRAINTS_H

#include "base/pmu.h"
#include "tma/definitions.h"

struct hp_tma_limits {
    const struct hp_tma_definitions *definitions;
    bool smt;
    bool watchdog, sampler; // each holds a counter
};

// A group's events by index, in the order to open them.
struct hp_tma_lineup {
    unsigned events[HP_MOST_GROUP_EVENTS];
    size_t count;
};

// Puts slots first, adding it for events from the metrics register, and then those events.
// Returns false if that would leave no room for two more.
bool hp_tma_line_up(const struct hp_tma_definitions *definitions, const struct hp_tma_set *events,
                    struct hp_tma_lineup *out);

// Whether the kernel would not only open such a group, but also find counters for it.
bool hp_tma_group_fits(const struct hp_tma_limits *limits, const struct hp_tma_set *events);

#endif
