// Gives a run its findings. docs/findings.md has the rules.
#ifndef HP_MEASURE_FINDINGS_FINDINGS_H
#define HP_MEASURE_FINDINGS_FINDINGS_H

#include "profile/run.h"
#include "symbolize/stalls/stalls.h"

// The profile is complete, with its account of what is in no sample. `origin` is NULL if it was
// recorded just now.
void hp_find_causes(struct hp_run *run, struct hp_stalls *stalls, const struct hp_origin *origin);

#endif
