// What a run's top-down values say, as JSON with topdown-profiler's keys. The values come from
// `run->metrics`; the run's "topdown" section, if any, adds thresholds, reasons and core types.
// The caller owns every result. A `depth` of 0 means every level.
#ifndef HP_REPORT_TOPDOWN_ANALYSIS_H
#define HP_REPORT_TOPDOWN_ANALYSIS_H

#include "report/answer.h"
#include "tma/analysis/ranking.h"

// Whether any node of the tree was measured.
bool hp_analysis_applies(const struct hp_run *run);

// Fails, with the command that would measure them, unless the run has top-down values.
HP_MUST_USE struct hp_error *hp_analysis_require(const struct hp_run *run);

// Why the value of a node cannot be right, or NULL. Its JSON has this as `unreliable`.
char *hp_analysis_doubt(const struct hp_node *node);

// {name, full_path, value, unit, level, children: {NAME: node}}, from the root "Pipeline Slots".
// A node may have `status` ("above_threshold"), `critical` (true) and, if `value` is null,
// `reason`. On a hybrid CPU the root has `core`, and `other_cores` holds a root for each other core
// type.
HP_NEVER_NULL cJSON *hp_analysis_tree(const struct hp_run *run, int depth);

// {total_slots, useful_work_pct, wasted_pct, entries: [{metric_name, path, value, unit, level,
// is_useful, kind}]}, each node before its children. `metric_name` is dotted and `path` is the
// leaf. Only entries whose `kind` is "slot" are shares of the slots; the rest are "detail".
// `core` and `other_cores` are as in the tree.
HP_NEVER_NULL cJSON *hp_analysis_funnel(const struct hp_run *run, int depth);

// [{metric_name, path, value, unit, level, kind, slot_ancestor, slot_ancestor_value}]: shares of
// slots, largest first, then the nodes in other units. On a hybrid CPU rows have `core`.
HP_NEVER_NULL cJSON *hp_analysis_bottlenecks(const struct hp_run *run, struct hp_ranking ranking);

// [{metric_name, value_a, value_b, delta, delta_percent, direction, unit, level}] of the metrics
// that both runs measured.
HP_NEVER_NULL cJSON *hp_analysis_compare(const struct hp_run *a, const struct hp_run *b);

// Two funnels side by side: {label_a, label_b, run_id_a, run_id_b, useful_work_a, useful_work_b,
// entries: [rows as above, in the funnel's order; null where a run lacks the node]}.
HP_NEVER_NULL cJSON *hp_analysis_compare_funnels(const struct hp_run *a, const struct hp_run *b,
                                                 const char *label_a, const char *label_b,
                                                 int depth);

#endif
