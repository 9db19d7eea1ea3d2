// A list of stored runs.
#ifndef HP_REPORT_LIST_H
#define HP_REPORT_LIST_H

#include "report/answer.h"

// Shows up to `limit` of them, or with 0 all. `is_recent` says that older ones were not looked for.
HP_NEVER_NULL struct hp_answer *hp_list(const hp_run_list *runs, size_t limit, bool is_recent);

#endif
