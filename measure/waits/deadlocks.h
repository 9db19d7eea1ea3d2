// Threads that wait for each other's locks.
#ifndef HP_MEASURE_WAITS_DEADLOCKS_H
#define HP_MEASURE_WAITS_DEADLOCKS_H

#include "measure/waits/sightings.h"
#include "profile/run.h"

struct hp_deadlocked {
    uint32_t thread;         // of the profile
    struct hp_sighting wait; // for a lock that the next one holds
    bool ends_cycle;         // the next one is the cycle's first
};

typedef HP_VEC(struct hp_deadlocked) hp_deadlocks;

// Adds a note for each cycle to the run, whose profile has its names.
void hp_deadlocks_warn(const hp_deadlocks *deadlocks, const struct hp_sightings *sightings,
                       struct hp_run *run);

#endif
