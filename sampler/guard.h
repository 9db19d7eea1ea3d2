// A process that ends a launched program if hotprof is killed before its time limit does that.
#ifndef HP_SAMPLER_GUARD_H
#define HP_SAMPLER_GUARD_H

#include "sampler/processes.h"

struct hp_guard {
    pid_t pid; // 0 for none
    int fd;
    hp_pids told;
};

// Start it before the program, so that it is no part of that one's family.
HP_MUST_USE struct hp_error *hp_guard_start(struct hp_guard *out);

// Tells it of our children that it does not know yet, apart from `foreign`.
void hp_guard_update(struct hp_guard *guard, pid_t child, const hp_pids *foreign);

// Dismisses it. Accepts a zeroed struct.
void hp_guard_deinit(struct hp_guard *guard);

#endif
