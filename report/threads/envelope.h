// Per-thread utilisation of a Perfetto trace or a stored run, in the envelope that perfetto-mcp's
// cpu_utilization_profiler returns.
#ifndef HP_REPORT_THREADS_ENVELOPE_H
#define HP_REPORT_THREADS_ENVELOPE_H

#include "measure/threads_source.h"

struct hp_threads_query {
    const char *source;   // a trace's path, or a run's id, prefix or "last"; NULL is the last run
    const char *process;  // an SQLite GLOB on the process's name; NULL for every thread
    const char *group_by; // "thread" or "process"; NULL is "thread"
    bool with_frequency;
    size_t most_rows; // 0 for all; the summary covers them all regardless
};

// Whether `source` names a stored run: it has the form of one, and no file has that name.
bool hp_threads_source_is_run(const char *source);

// Failure, also of the query's own values, is told inside the envelope. `call` names the database.
HP_NEVER_NULL cJSON *hp_threads_envelope(const struct hp_call *call,
                                         const struct hp_threads_query *query);

// Its two halves, for a caller that tells of failure in its own way. Deinitialise `out` regardless.
HP_MUST_USE struct hp_error *hp_threads_query_open(const struct hp_call *call,
                                                   const struct hp_threads_query *query,
                                                   struct hp_threads_source *out);
HP_NEVER_NULL cJSON *hp_threads_envelope_of(const struct hp_threads_source *source,
                                            const struct hp_threads_query *query);

#endif
