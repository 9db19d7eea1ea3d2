// What a perf recording measured and what it missed.
#ifndef HP_MEASURE_IMPORT_PERF_ACCOUNT_H
#define HP_MEASURE_IMPORT_PERF_ACCOUNT_H

#include "profile/run.h"
#include "sampler/import/perf_data.h"

// Completes a run whose profile has the header's events, in the header's order: their names, units
// and losses, and the run's CPU time, labels and notes. It speaks of the first event with samples.
void hp_perf_account(const struct hp_perf_header *header, const struct hp_perf_flaws *flaws,
                     struct hp_run *run);

#endif
