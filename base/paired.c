#include "base/paired.h"

#include "base/memory.h"
#include "base/stats.h"

// A spread that is small by luck must not end the series, so it is enlarged by this many pairs'
// worth.
static const double doubt_pairs = 3;

double hp_paired_margin(const double *a, const double *b, size_t count, double least_variance,
                        double alpha)
{
    if (count < 2)
        return NAN;
    double mean_a = hp_summarise(a, count).mean, mean_b = hp_summarise(b, count).mean;
    // Where one side is next to nothing, a ratio has no meaning.
    double ratio = mean_b < 2 * mean_a && mean_a < 2 * mean_b ? mean_b / mean_a : 1;
    HP_AUTO_FREE double *residuals = hp_alloc(count, sizeof(*residuals));
    for (size_t i = 0; i < count; i++)
        residuals[i] = b[i] - ratio * a[i];
    double variance = hp_summarise(residuals, count).variance / count;
    return isnan(variance) ? NAN
                           : sqrt(fmax(variance, least_variance)) * hp_t_critical(alpha, count - 1);
}

bool hp_paired_is_precise(const double *a, const double *b, size_t count, double alpha,
                          double precision)
{
    return count >= HP_FEWEST_PAIRS_TO_STOP &&
           hp_paired_margin(a, b, count, 0, alpha) * (1 + doubt_pairs / count) <=
               precision * hp_summarise(a, count).mean;
}
