// What a file that is written about a run must not replace.
#ifndef HP_REPORT_EXPORT_DESTINATION_H
#define HP_REPORT_EXPORT_DESTINATION_H

#include "profile/run.h"

// Fails if `path` is one of the run's source files, or the file that it was imported from. `run`
// may be NULL.
HP_MUST_USE struct hp_error *hp_destination_check(const char *path, const struct hp_run *run);

#endif
