#include <math.h>

#include "base/stats.h"
#include "tests/support/shell.h"

Test(stats, critical_values_are_those_of_the_tables)
{
    static const double table[][3] = {{0.05, 1, 12.706},  {0.05, 4, 2.776},
                                      {0.01, 10, 3.169},  {0.001, 30, 3.646},
                                      {0.05, 120, 1.980}, {0.05, INFINITY, 1.960}};
    for (size_t i = 0; i < HP_COUNT(table); i++)
        assert_near(hp_t_critical(table[i][0], table[i][1]), table[i][2], 0.002);
}

Test(stats, one_value_has_no_variance)
{
    const double values[] = {2, 4, 9};
    cr_assert(isnan(hp_summarise(values, 1).variance));
    assert_near(hp_summarise(values, 3).variance, 13, 1e-12);
}
