// A run's benchmarks, with their counters, top-down values and hotspots.
#ifndef HP_REPORT_BENCH_RESULTS_H
#define HP_REPORT_BENCH_RESULTS_H

#include "profile/run.h"
#include "report/view.h"

// Adds "benchmarks".
void hp_benchmarks_add_json(const struct hp_run *run, const struct hp_view *view, cJSON *object);
void hp_benchmarks_write(const struct hp_run *run, struct hp_view *view);
void hp_benchmarks_write_csv(const cJSON *object, FILE *out);

#endif
