// perf.data as a run.
#ifndef HP_MEASURE_IMPORT_PERF_H
#define HP_MEASURE_IMPORT_PERF_H

#include "base/progress.h"
#include "measure/import/source.h"
#include "profile/run.h"

HP_MUST_USE struct hp_error *hp_perf_import(const struct hp_import_source *source,
                                            const struct hp_progress *progress,
                                            struct hp_run **out);

#endif
