// The results as JSON, which docs/benchmarks.md describes. Every other format is made from it.
#ifndef HP_BENCH_HARNESS_RESULTS_H
#define HP_BENCH_HARNESS_RESULTS_H

#include "bench/harness/session.h"

// The caller owns it.
HP_NEVER_NULL cJSON *hp_results_build(const struct hp_session *session);

// Whether any benchmark of this build crashed, hung or failed, or the run was interrupted.
bool hp_results_have_failure(const cJSON *results);

void hp_results_write_table(const cJSON *results, FILE *out);

// In the format of Google Benchmark's --benchmark_format=json. The caller owns it.
HP_NEVER_NULL cJSON *hp_results_for_google(const cJSON *results, const char *program);

#endif
