// Making a run of another tool's file. Formats are told apart by content, never by file name.
#ifndef HP_MEASURE_IMPORT_IMPORTER_H
#define HP_MEASURE_IMPORT_IMPORTER_H

#include "base/progress.h"
#include "measure/keep.h"
#include "profile/run.h"
#include "sampler/import/infile.h"

// `path` may be compressed, a pipe, a directory of perf's, a database of runs, or "-" for standard
// input. It appends at least one run, not stored yet; deinitialise `*out` whether or not it failed.
// A truncated recording gives what it holds, and a note.
HP_MUST_USE struct hp_error *hp_import_file(const char *path, const struct hp_progress *progress,
                                            hp_run_list *out);

// Also keeps them, and gives the last.
HP_MUST_USE struct hp_error *hp_import_and_keep(const char *path,
                                                const struct hp_progress *progress,
                                                struct hp_keeping keeping, struct hp_run **out);

// As hp_import_file(), for what is open already. `name` is for people.
HP_MUST_USE struct hp_error *hp_import_input(struct hp_infile *input, const char *name,
                                             const struct hp_progress *progress, hp_run_list *out);

#endif
