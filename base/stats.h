// The statistics behind intervals.
#ifndef HP_BASE_STATS_H
#define HP_BASE_STATS_H

#include <math.h>
#include <stddef.h>

struct hp_summary {
    size_t count;
    double mean;     // NaN of no values
    double variance; // of one value, estimated without bias; NaN of fewer than two
};

struct hp_summary hp_summarise(const double *values, size_t count);

void hp_sort_numbers(double *values, size_t count);

// Sorts the values. NaN of none.
double hp_median(double *values, size_t count);

// How many standard errors either way give an interval that misses with probability `alpha`, by
// Student's t. `degrees` of freedom may be fractional, or INFINITY for the normal distribution.
double hp_t_critical(double alpha, double degrees);

// Half the interval of a mean, whose variance is at least `least_variance`. NaN of fewer than two.
double hp_margin_of_mean(struct hp_summary summary, double least_variance, double alpha);

// Welch's degrees of freedom for the sum of two variances, each estimated with its own.
double hp_welch_degrees(double variance_a, double degrees_a, double variance_b, double degrees_b);

// Never -0.
static inline double hp_round(double value, int decimals)
{
    double scale = pow(10, decimals);
    return round(value * scale) / scale + 0.0;
}

#endif
