#include "base/estimate.h"

#include "base/stats.h"

enum {
    FEWEST_TO_STOP = 10
};

// A spread that is small by luck must not end a series, so it is enlarged by this many values'
// worth.
static const double doubt_values = 3;

static const double least_burst_ratio = 1.1;

static double *sorted_copy(const hp_numbers *values)
{
    double *sorted = hp_memdup(values->items, values->count * sizeof(*sorted));
    hp_sort_numbers(sorted, values->count);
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
    const double wanted = HP_ESTIMATE_ALPHA / 2;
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
    estimate.value = at_rank(sorted, last / 2);
    if (values->count >= HP_FEWEST_FOR_INTERVAL) {
        double rank = rank_of_lower_bound(values->count);
        estimate.low = at_rank(sorted, rank);
        estimate.high = at_rank(sorted, last - rank);
    }
    return estimate;
}

struct hp_estimate hp_estimate_mean(const hp_numbers *values)
{
    struct hp_summary summary = hp_summarise(values->items, values->count);
    double margin = hp_margin_of_mean(summary, 0, HP_ESTIMATE_ALPHA);
    return (struct hp_estimate){summary.mean, margin > summary.mean ? 0 : summary.mean - margin,
                                summary.mean + margin};
}

// Their errors are independent, so on a logarithmic scale they add in quadrature.
struct hp_estimate hp_estimate_quotient(struct hp_estimate a, struct hp_estimate b)
{
    double ratio = b.value / a.value;
    return (struct hp_estimate){ratio,
                                ratio / exp(hypot(log(b.low / b.value), log(a.high / a.value))),
                                ratio * exp(hypot(log(b.high / b.value), log(a.low / a.value)))};
}

bool hp_means_disagree(struct hp_estimate of_means, double of_medians)
{
    return of_means.low > of_medians * least_burst_ratio ||
           of_means.high < of_medians / least_burst_ratio;
}

bool hp_is_precise(size_t count, double margin_share, double precision)
{
    return count >= FEWEST_TO_STOP && margin_share * (1 + doubt_values / count) < precision;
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
