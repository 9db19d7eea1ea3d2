// The statistics of two series that were measured in pairs, so that what a pair met in common
// cancels.
#ifndef HP_BASE_PAIRED_H
#define HP_BASE_PAIRED_H

#include <stdbool.h>
#include <stddef.h>

enum {
    HP_FEWEST_PAIRS_TO_STOP = 10
};

// How far the mean of `b` may be from where it is, given the mean of `a`: it is the interval of
// their ratio. `least_variance` bounds that of the mean from below. NaN of fewer than two pairs.
double hp_paired_margin(const double *a, const double *b, size_t count, double least_variance,
                        double alpha);

// Whether the margin is surely within `precision` of the mean of `a`. This looks at the spread
// alone, which says nothing of the difference, so stopping by it leaves the interval valid.
bool hp_paired_is_precise(const double *a, const double *b, size_t count, double alpha,
                          double precision);

#endif
