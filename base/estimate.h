// A figure with its 95% interval, from repeated measurements. With base/paired.h, this is behind
// every comparison of benchmarks and of whole programs in pairs.
#ifndef HP_BASE_ESTIMATE_H
#define HP_BASE_ESTIMATE_H

#include <stdbool.h>

#include "base/vec.h"

typedef HP_VEC(double) hp_numbers;

enum {
    HP_FEWEST_FOR_INTERVAL = 6 // of a median
};

#define HP_ESTIMATE_ALPHA 0.05

struct hp_estimate {
    double value;     // NaN of no values
    double low, high; // NaN of too few
};

// It assumes nothing about the distribution, and outliers cannot move it.
struct hp_estimate hp_estimate_median(const hp_numbers *values);

// Of values that are not negative.
struct hp_estimate hp_estimate_mean(const hp_numbers *values);

// `b` over `a`, which were measured apart.
struct hp_estimate hp_estimate_quotient(struct hp_estimate a, struct hp_estimate b);

// Whether a ratio of means is clearly not that of the medians, as when one side has costs that come
// in rare bursts. The means then tell what the work costs.
bool hp_means_disagree(struct hp_estimate of_means, double of_medians);

// Whether measuring may end, with a margin that is `margin_share` of its figure. This looks at the
// spread alone, which says nothing of the figure, so stopping by it leaves the interval valid.
bool hp_is_precise(size_t count, double margin_share, double precision);

// How many values lie more than three interquartile ranges beyond a quartile, and more than 1%
// from the median.
size_t hp_count_outliers(const hp_numbers *values);

#endif
