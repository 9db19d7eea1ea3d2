// Where the utilisation of a query comes from: a trace or a stored run.
#ifndef HP_MEASURE_THREADS_SOURCE_H
#define HP_MEASURE_THREADS_SOURCE_H

#include "profile/utilisation.h"
#include "report/answer.h"

struct hp_threads_source {
    struct hp_run *run; // for a trace, one that is not stored and lacks the section
    struct hp_utilisation *utilisation;
};

// `name` is as in struct hp_threads_query.
HP_MUST_USE struct hp_error *hp_threads_source_open(const struct hp_call *call, const char *name,
                                                    struct hp_threads_source *out);
void hp_threads_source_deinit(struct hp_threads_source *source);

// For a trace that shows no thread: its warnings, as an error. Else NULL.
HP_MUST_USE struct hp_error *hp_threads_source_require_rows(const struct hp_threads_source *source);

#endif
