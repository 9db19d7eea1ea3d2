// A Perfetto trace or ftrace's text, as a run that has a utilisation and no profile.
#ifndef HP_MEASURE_IMPORT_TRACE_H
#define HP_MEASURE_IMPORT_TRACE_H

#include "profile/run.h"
#include "sampler/import/infile.h"

// Fails if the trace shows no thread.
HP_MUST_USE struct hp_error *hp_trace_import(struct hp_infile *input, const char *name,
                                             struct hp_run **out);

// Its notes as an error, if it shows no thread; else NULL.
HP_MUST_USE struct hp_error *hp_trace_require_threads(const struct hp_run *run);

// A run with a utilisation: the stored one of that name, where that has the form of an id and no
// file has it, and else the trace at that path, which is read as a stream. NULL is the last run.
HP_MUST_USE struct hp_error *hp_trace_or_run(const char *name, const char *database,
                                             struct hp_run **out);

#endif
