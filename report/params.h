// The parameters of answers, and the options that a call's arguments give. Options point into the
// call.
#ifndef HP_REPORT_PARAMS_H
#define HP_REPORT_PARAMS_H

#include "base/param.h"
#include "report/compare/compare.h"
#include "report/run/report.h"
#include "tma/analysis/ranking.h"

extern const struct hp_param hp_param_top;

extern const struct hp_param hp_param_of_event, hp_param_thread, hp_param_of_process,
    hp_param_module, hp_param_function, hp_param_from, hp_param_to, hp_param_raw, hp_param_own;
#define HP_STRETCH_PARAMS &hp_param_from, &hp_param_to
#define HP_SCOPE_PARAMS                                                                            \
    &hp_param_thread, &hp_param_of_process, &hp_param_of_event, &hp_param_module,                  \
        HP_STRETCH_PARAMS, &hp_param_raw
struct hp_scope hp_scope_of(const struct hp_call *call);

extern const struct hp_param hp_param_by, hp_param_sort, hp_param_tree, hp_param_min_pct;
#define HP_REPORT_PARAMS                                                                           \
    &hp_param_function, HP_SCOPE_PARAMS, &hp_param_by, &hp_param_sort, &hp_param_own,              \
        &hp_param_tree, &hp_param_min_pct, &hp_param_top
struct hp_report_options hp_report_options_of(const struct hp_call *call);

extern const struct hp_param hp_param_compare_by, hp_param_threshold, hp_param_compare_threshold,
    hp_param_fail_above, hp_param_gate;
struct hp_compare_options hp_compare_options_of(const struct hp_call *call);

extern const struct hp_param hp_param_threads_of, hp_param_group_by;

extern const struct hp_param hp_param_topdown_run, hp_param_bottleneck, hp_param_least_pct,
    hp_param_most_bottlenecks, hp_param_depth, hp_param_metric;

struct hp_ranking hp_ranking_of(const struct hp_call *call, bool deepest);

#endif
