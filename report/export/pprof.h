// The gzipped protobuf that `go tool pprof` reads.
#ifndef HP_REPORT_EXPORT_PPROF_H
#define HP_REPORT_EXPORT_PPROF_H

#include "profile/selection.h"
#include "report/view.h"

// Samples are labelled with their thread, and notes become comments. Time that is in no
// sample is a frame of its own, so that shares agree with the report's.
void hp_pprof_write(const struct hp_selection *selection, const hp_notes *notes,
                    struct hp_view *view);

#endif
