// What was counted in a run, as part of a report and as the answer to a collection.
#ifndef HP_REPORT_TOPDOWN_COUNTED_H
#define HP_REPORT_TOPDOWN_COUNTED_H

#include "report/answer.h"
#include "report/topdown/cores.h"

// `cores` are the run's.
void hp_counted_add_json(const struct hp_run *run, const hp_cores *cores, struct hp_view *view,
                         cJSON *object);

// After a blank line: how it was counted, its tree and its other metrics. Nothing if it has no
// value.
void hp_counted_write(const struct hp_run *run, const hp_cores *cores, struct hp_view *view);

HP_NEVER_NULL struct hp_answer *hp_collection(const struct hp_run *run);

#endif
