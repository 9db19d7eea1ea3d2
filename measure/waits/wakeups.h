// The kernel charges a thread with CPU time from when it is woken, which on an idle virtual CPU is
// tens of microseconds before its switch record. That time must not count as waiting too.
#ifndef HP_MEASURE_WAITS_WAKEUPS_H
#define HP_MEASURE_WAITS_WAKEUPS_H

#include "profile/run.h"

// Takes the CPU time that no switch record shows off the run's waits, an equal part from each.
void hp_waits_deduct_wakeups(struct hp_run *run);

#endif
