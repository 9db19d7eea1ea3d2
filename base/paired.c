#include "base/paired.h"

#include "base/memory.h"
#include "base/stats.h"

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
    return hp_margin_of_mean(hp_summarise(residuals, count), least_variance, alpha);
}

struct hp_estimate hp_paired_ratio(const double *a, const double *b, size_t count, double alpha)
{
    double mean_a = hp_summarise(a, count).mean, ratio = hp_summarise(b, count).mean / mean_a,
           margin = hp_paired_margin(a, b, count, 0, alpha) / mean_a;
    return (struct hp_estimate){ratio, margin > ratio ? 0 : ratio - margin, ratio + margin};
}
