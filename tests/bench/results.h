// Reading the JSON of benchmark runs.
#ifndef HP_TESTS_BENCH_RESULTS_H
#define HP_TESTS_BENCH_RESULTS_H

#include "tests/support/report.h"

// The fewest repetitions that give an interval.
#define QUICK "--repetitions 6"

static inline const cJSON *named_in(const cJSON *results, const char *list, const char *name)
{
    const cJSON *row = row_named(hp_json_get(results, list), name);
    cr_assert_not_null(row, "no '%s' among the %s", name, list);
    return row;
}

static inline const cJSON *benchmark(const cJSON *results, const char *name)
{
    return named_in(results, "benchmarks", name);
}

static inline double median_us(const cJSON *results, const char *name)
{
    return hp_json_number(benchmark(results, name), "median_ns") / 1000;
}

#endif
