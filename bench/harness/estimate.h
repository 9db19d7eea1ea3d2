// Statistics that assume nothing about the distribution, and that outliers cannot move.
#ifndef HP_BENCH_HARNESS_ESTIMATE_H
#define HP_BENCH_HARNESS_ESTIMATE_H

#include "base/vec.h"

typedef HP_VEC(double) hp_numbers;

enum {
    HP_FEWEST_FOR_INTERVAL = 6
};

struct hp_estimate {
    double median;    // NaN of no values
    double low, high; // hold the true median with 95% confidence; NaN of too few values
};

struct hp_estimate hp_estimate_median(const hp_numbers *values);

// How many values lie more than three interquartile ranges beyond a quartile, and more than 1%
// from the median.
size_t hp_count_outliers(const hp_numbers *values);

#endif
