// The results of report/topdown/analysis.h as text. The JSON must be printable, as a text view's
// is.
#ifndef HP_REPORT_TOPDOWN_ANALYSIS_TEXT_H
#define HP_REPORT_TOPDOWN_ANALYSIS_TEXT_H

#include "report/text/table.h"

// Says which run this is, and what limits its values.
void hp_analysis_write_heading(const struct hp_view *view, FILE *out, const struct hp_run *run);

// Ends with the critical path and what to try there.
void hp_analysis_write_tree(const struct hp_view *view, FILE *out, const cJSON *tree);

void hp_analysis_write_funnel(const struct hp_view *view, FILE *out, const cJSON *funnel);
void hp_analysis_write_bottlenecks(const struct hp_view *view, FILE *out, const cJSON *rows);
void hp_analysis_write_funnels(const struct hp_view *view, FILE *out, const cJSON *funnels);

// Leaves out the rows that moved by less than `threshold`.
void hp_analysis_write_comparison(const struct hp_view *view, FILE *out, const cJSON *rows,
                                  double threshold);

// Rows as CSV, with a last column "core" if they are from a hybrid CPU.
void hp_analysis_write_csv(FILE *out, const char *keys, const cJSON *rows);

// A value as the tables show it, and a cell that says what it is a share of.
struct hp_figure hp_analysis_figure(double value, const char *unit);
void hp_analysis_add_unit(struct hp_table *table, const char *unit);

#endif
