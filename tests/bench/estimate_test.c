#include <math.h>

#include "base/estimate.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

Test(estimate, the_interval_holds_the_true_median_95_times_in_100_even_when_skewed)
{
    enum {
        TRIALS = 4000
    };
    static const size_t counts[] = {6, 7, 10, 20, 75};
    uint64_t state = 1;
    for (size_t c = 0; c < HP_COUNT(counts); c++) {
        double items[75], held = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            for (size_t i = 0; i < counts[c]; i++)
                items[i] = -log((random_below(&state, 1 << 30) + 0.5) / (1 << 30));
            struct hp_estimate estimate = hp_estimate_median(&(hp_numbers){items, counts[c], 0});
            held += estimate.low <= M_LN2 && M_LN2 <= estimate.high;
        }
        assert_near(100 * held / TRIALS, 95, 1.2);
    }
}

Test(estimate, too_few_values_have_no_interval)
{
    double items[] = {5, 1, 4, 2};
    struct hp_estimate estimate = hp_estimate_median(&(hp_numbers){items, 4, 0});
    cr_assert(estimate.value == 3 && isnan(estimate.low) && isnan(estimate.high));
    cr_assert(isnan(hp_estimate_median(&(hp_numbers){0}).value));
}

Test(estimate, many_values_do_not_underflow)
{
    HP_AUTO_VEC hp_numbers values = {0};
    for (int i = 0; i <= 10000; i++)
        HP_PUSH(values, i);
    assert_near(hp_estimate_median(&values).high, 5000 + 1.96 * 50, 1.5);
}

Test(estimate, outliers_are_far_from_the_quartiles_and_from_the_median)
{
    double items[] = {100, 100, 100, 100, 100, 100, 100, 100, 100, 100.5, 140, 60};
    cr_assert_eq(hp_count_outliers(&(hp_numbers){items, HP_COUNT(items), 0}), 2);
}
