// The statistics of two series that were measured in pairs, so that what a pair met in common
// cancels.
#ifndef HP_BASE_PAIRED_H
#define HP_BASE_PAIRED_H

#include "base/estimate.h"

// How far the mean of `b` may be from where it is, given the mean of `a`: it is the interval of
// their ratio. `least_variance` bounds that of the mean from below. NaN of fewer than two pairs.
double hp_paired_margin(const double *a, const double *b, size_t count, double least_variance,
                        double alpha);

// The mean of `b` over that of `a`.
struct hp_estimate hp_paired_ratio(const double *a, const double *b, size_t count, double alpha);

#endif
