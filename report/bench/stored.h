// A stored benchmark run as `report` and `compare` see it.
#ifndef HP_REPORT_BENCH_STORED_H
#define HP_REPORT_BENCH_STORED_H

#include "report/answer.h"

// Adds the run's "benchmarks" to `data`, if it has any.
void hp_bench_describe(const struct hp_call *call, const struct hp_run *run, cJSON *data);

#endif
