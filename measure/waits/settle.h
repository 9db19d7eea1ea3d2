// From sightings to the waits of a run.
#ifndef HP_MEASURE_WAITS_SETTLE_H
#define HP_MEASURE_WAITS_SETTLE_H

#include "measure/waits/sightings.h"
#include "profile/run.h"

// The run's profile has its names. It gains the stacks of the waits.
void hp_waits_settle(const struct hp_sightings *sightings, struct hp_run *run);

#endif
