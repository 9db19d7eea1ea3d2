// The top-down views of one run, whose JSON has topdown-profiler's keys (docs/topdown.md).
#ifndef HP_REPORT_TOPDOWN_QUERY_H
#define HP_REPORT_TOPDOWN_QUERY_H

#include "report/answer.h"
#include "tma/analysis/ranking.h"

enum hp_query_view {
    HP_QUERY_BOTTLENECKS,
    HP_QUERY_FUNNEL,
    HP_QUERY_TREE
};

// `run` is NULL if none matched. Of `ranking`, a tree and a funnel use only the depth. Destroy
// `*out` even after a failure.
HP_MUST_USE struct hp_error *hp_query(const struct hp_run *run, enum hp_query_view shown,
                                      struct hp_ranking ranking, struct hp_answer **out);

#endif
