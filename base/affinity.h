// The scheduler may leave two busy threads on one CPU for long, beside an idle one.
#ifndef HP_BASE_AFFINITY_H
#define HP_BASE_AFFINITY_H

#include <sched.h>

// Moves the calling thread off these CPUs, if it is on one and may use another. It stays free to
// return.
void hp_step_aside(const cpu_set_t *busy);

#endif
