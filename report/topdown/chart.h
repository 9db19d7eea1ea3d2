// Top-down values as text.
#ifndef HP_REPORT_TOPDOWN_CHART_H
#define HP_REPORT_TOPDOWN_CHART_H

#include "base/text.h"
#include "report/text/table.h"
#include "report/topdown/cores.h"

// Says which run this is, and what limits its values.
void hp_topdown_write_heading(const struct hp_run *run, const hp_cores *cores,
                              struct hp_view *view);

// Each core's nodes down to `depth`, or with 0 all, then its critical path and what to try there.
void hp_topdown_write_chart(const hp_cores *cores, int depth, bool as_funnel, struct hp_view *view);

void hp_topdown_write_advice(const char *path, struct hp_view *view);

// "Backend_Bound -> Memory_Bound", which the caller frees.
HP_NEVER_NULL char *hp_path_with_arrows(const char *path);

// "P-cores" for cpu_core.
const char *hp_core_title(const char *pmu);

// A value as the tables show it, and a cell that says what it is a share of.
struct hp_figure hp_topdown_figure(double value, const char *unit);
void hp_table_add_unit(struct hp_table *table, const char *unit);

// Rows as CSV, with last columns "core" and "unreliable" if any row has them.
void hp_topdown_write_csv(FILE *out, const char *keys, const cJSON *rows);

#endif
