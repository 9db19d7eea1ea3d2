// perf.data as a run.
#ifndef HP_MEASURE_IMPORT_PERF_H
#define HP_MEASURE_IMPORT_PERF_H

#include "base/progress.h"
#include "measure/import/source.h"
#include "profile/run.h"
#include "sampler/import/perf_data.h"

HP_MUST_USE struct hp_error *hp_perf_import(const struct hp_import_source *source,
                                            const struct hp_progress *progress,
                                            struct hp_run **out);

// Completes a run whose profile has the header's events, in the header's order: their names, units
// and losses, and the run's CPU time, labels and notes. It speaks of the first event with samples.
void hp_perf_account(const struct hp_perf_header *header, const struct hp_perf_flaws *flaws,
                     struct hp_run *run);

// Of what perf was told to leave out, and of the share of its samples that are of idle CPUs.
void hp_perf_warn_of_scope(bool lacks_kernel, bool lacks_user, double idle_share, hp_notes *notes);

#endif
