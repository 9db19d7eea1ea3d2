// The `result` of the envelope: perfetto-mcp's keys with its arithmetic, and ours beside them.
#ifndef HP_REPORT_THREADS_RESULT_H
#define HP_REPORT_THREADS_RESULT_H

#include "report/threads/envelope.h"

// Whether a thread is one that the query asks for.
bool hp_threads_query_selects(const struct hp_threads_query *query,
                              const struct hp_utilisation *utilisation,
                              const struct hp_thread_use *thread);

// `query` has valid values.
void hp_threads_result_fill(const struct hp_threads_source *source,
                            const struct hp_threads_query *query, cJSON *result);

#endif
