#include "bench/harness/estimate.h"

#include <math.h>

static int ascending(const void *left, const void *right)
{
    return HP_ORDER(*(const double *)left, *(const double *)right);
}

static double *sorted_copy(const hp_numbers *values)
{
    double *sorted = hp_memdup(values->items, values->count * sizeof(*sorted));
    qsort(sorted, values->count, sizeof(*sorted), ascending);
    return sorted;
}

// `rank` counts from 0, and may lie between two values.
static double at_rank(const double *sorted, double rank)
{
    double below = sorted[(size_t)floor(rank)];
    return below + (sorted[(size_t)ceil(rank)] - below) * (rank - floor(rank));
}

// The median lies below the value of rank k as often as `count` coins show at most k heads. Between
// ranks this interpolates as Hettmansperger and Sheather do.
static double rank_of_lower_bound(size_t count)
{
    const double wanted = 0.025;
    double log_chance = -M_LN2 * count, tail = exp(log_chance);
    for (size_t k = 1;; k++) {
        log_chance += log((double)(count - k + 1) / k);
        double chance = exp(log_chance);
        if (tail + chance > wanted) {
            double part = (wanted - tail) / chance;
            return k - 1 + (count - k) * part / (k + (count - 2.0 * k) * part);
        }
        tail += chance;
    }
}

struct hp_estimate hp_estimate_median(const hp_numbers *values)
{
    struct hp_estimate estimate = {NAN, NAN, NAN};
    if (!values->count)
        return estimate;
    HP_AUTO_FREE double *sorted = sorted_copy(values);
    double last = values->count - 1;
    estimate.median = at_rank(sorted, last / 2);
    if (values->count >= HP_FEWEST_FOR_INTERVAL) {
        double rank = rank_of_lower_bound(values->count);
        estimate.low = at_rank(sorted, rank);
        estimate.high = at_rank(sorted, last - rank);
    }
    return estimate;
}

size_t hp_count_outliers(const hp_numbers *values)
{
    if (!values->count)
        return 0;
    HP_AUTO_FREE double *sorted = sorted_copy(values);
    double last = values->count - 1, median = at_rank(sorted, last / 2),
           lower = at_rank(sorted, last / 4), upper = at_rank(sorted, last * 3 / 4),
           reach = 3 * (upper - lower);
    size_t outliers = 0;
    HP_EACH (value, *values)
        outliers += (*value < lower - reach || *value > upper + reach) &&
                    fabs(*value - median) > median / 100;
    return outliers;
}
