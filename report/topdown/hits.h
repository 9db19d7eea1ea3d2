// The stored runs in which a given node was high.
#ifndef HP_REPORT_TOPDOWN_HITS_H
#define HP_REPORT_TOPDOWN_HITS_H

#include "report/answer.h"

// Appends [{run_id, started_at, process_name, labels, level, metric_name, avg_value, unit, match,
// truncated}] to the array `rows`, for the runs that the call's filter arguments select. `name` is
// a node at any depth; if no run has one of that name, it is any part of a path.
HP_MUST_USE struct hp_error *hp_hits_find(const struct hp_call *call, const char *name,
                                          double min_pct, cJSON *rows);

// For a view with those rows as its data.
void hp_hits_write_text(const struct hp_view *view, FILE *out, const char *name, double min_pct);

#endif
