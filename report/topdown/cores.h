// A run's top-down values, for each kind of core that it ran on.
#ifndef HP_REPORT_TOPDOWN_CORES_H
#define HP_REPORT_TOPDOWN_CORES_H

#include "profile/run.h"
#include "tma/analysis/breakdown.h"

// Never empty. The first is the kind of core on which the target ran longest.
typedef HP_VEC(struct hp_breakdown *) hp_cores;

hp_cores hp_cores_of(const struct hp_run *run);
void hp_cores_deinit(hp_cores *cores);

// Says in `object` which kind of core it is about, if there are several.
void hp_cores_name(const hp_cores *cores, const struct hp_breakdown *core, cJSON *object);

// Gives a run that has only metrics the section that reports draw from.
void hp_cores_supply_section(struct hp_run *run);

#endif
