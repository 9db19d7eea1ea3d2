// The results of ops/topdown/analysis.h as text. The JSON must be printable, as a text view's is.
#ifndef HP_OPS_TOPDOWN_ANALYSIS_TEXT_H
#define HP_OPS_TOPDOWN_ANALYSIS_TEXT_H

#include "ops/op.h"

// One line that says which run this is.
void hp_analysis_write_heading(const struct hp_view *view, FILE *out, const struct hp_run *run);

// Ends with the critical path and what to try there.
void hp_analysis_write_tree(const struct hp_view *view, FILE *out, const cJSON *tree);

void hp_analysis_write_funnel(const struct hp_view *view, FILE *out, const cJSON *funnel);
void hp_analysis_write_bottlenecks(const struct hp_view *view, FILE *out, const cJSON *rows);
void hp_analysis_write_funnels(const struct hp_view *view, FILE *out, const cJSON *funnels);

// Leaves out the rows that moved by less than `threshold`.
void hp_analysis_write_comparison(const struct hp_view *view, FILE *out, const cJSON *rows,
                                  double threshold);

#endif
