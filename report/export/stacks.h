// The formats that hold a selection's stacks for another program. Times are those of one repeat.
#ifndef HP_REPORT_EXPORT_STACKS_H
#define HP_REPORT_EXPORT_STACKS_H

#include "profile/selection.h"
#include "report/view.h"

typedef void hp_stacks_writer(const struct hp_selection *selection, const hp_notes *notes,
                              struct hp_view *view);

// What flame graph tools read: `outer;inner samples`, a line per stack. It has no place for notes.
hp_stacks_writer hp_folded_write;

// The gzipped protobuf that `go tool pprof` reads. Samples are labelled with their thread, and
// notes become comments. Time that is in no sample is a frame of its own, so that shares agree with
// the report's.
hp_stacks_writer hp_pprof_write;

// The Firefox Profiler's processed format: each thread's samples in time, and its waits as markers.
hp_stacks_writer hp_firefox_write;

// speedscope's sampled format, a profile for each thread. It has no place for notes.
hp_stacks_writer hp_speedscope_write;

// A flame graph as a picture without scripts. It has no place for notes.
hp_stacks_writer hp_svg_write;

#endif
