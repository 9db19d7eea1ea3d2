#include "base/stats.h"

#include "base/vec.h"

#include <math.h>

struct hp_summary hp_summarise(const double *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = count ? sum / count : NAN;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return (struct hp_summary){count, mean, count > 1 ? squares / (count - 1) : NAN};
}

// P(|T| > t). With t = sqrt(v) / tan(x), the density becomes a multiple of sin(x)^(v-1), which
// Simpson's rule integrates well.
static double both_tails(double t, double degrees)
{
    enum {
        STEPS = 256,
        NEARLY_NORMAL_DEGREES = 400
    };
    if (degrees > NEARLY_NORMAL_DEGREES)
        return erfc(t / M_SQRT2);
    double step = atan2(sqrt(degrees), t) / STEPS, sum = 0;
    for (int i = 0; i <= STEPS; i++)
        sum += (i == 0 || i == STEPS ? 1 : 2 + 2 * (i % 2)) * pow(sin(i * step), degrees - 1);
    int sign;
    return sum * step / 3 * M_2_SQRTPI *
           exp(lgamma_r((degrees + 1) / 2, &sign) - lgamma_r(degrees / 2, &sign));
}

double hp_t_critical(double alpha, double degrees)
{
    double low = 1e-3, high = 1e9;
    while (high / low > 1 + 1e-6) {
        double middle = sqrt(low * high);
        *(both_tails(middle, fmax(degrees, 1)) > alpha ? &low : &high) = middle;
    }
    return high;
}

double hp_margin_of_mean(struct hp_summary summary, double least_variance, double alpha)
{
    return isnan(summary.variance) ? NAN
                                   : sqrt(fmax(summary.variance / summary.count, least_variance)) *
                                         hp_t_critical(alpha, summary.count - 1);
}

double hp_welch_degrees(double variance_a, double degrees_a, double variance_b, double degrees_b)
{
    double spread = variance_a * variance_a / degrees_a + variance_b * variance_b / degrees_b;
    return spread > 0 ? (variance_a + variance_b) * (variance_a + variance_b) / spread : INFINITY;
}

static int rising(const void *left, const void *right)
{
    return HP_ORDER(*(const double *)left, *(const double *)right);
}

void hp_sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), rising);
}

double hp_median(double *values, size_t count)
{
    if (!count)
        return NAN;
    hp_sort_numbers(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
