// Benchmark results and changes as tables. Each draws nothing if the view lacks its data.
#ifndef HP_REPORT_BENCH_TEXT_H
#define HP_REPORT_BENCH_TEXT_H

#include "report/answer.h"

// "benchmarks", with their counters, top-down values and hotspots.
void hp_bench_write_tables(const struct hp_view *view, FILE *out);

// "changes", and "failed" under them.
void hp_bench_write_changes(const struct hp_view *view, FILE *out);

void hp_bench_write_warnings(const struct hp_view *view, FILE *out);

// "changes" if there are any, else "benchmarks".
hp_renderer hp_bench_write_csv;

#endif
