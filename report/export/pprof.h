// The gzipped protobuf that `go tool pprof` reads.
#ifndef HP_REPORT_EXPORT_PPROF_H
#define HP_REPORT_EXPORT_PPROF_H

#include "profile/run.h"
#include "profile/selection.h"

// Samples are labelled with their thread, and `warnings` become comments. Time that is in no
// sample is a frame of its own, so that shares agree with the report's.
void hp_pprof_write(const struct hp_run *run, const struct hp_selection *selection,
                    const cJSON *warnings, FILE *out);

#endif
