#include <criterion/criterion.h>

#include "base/clock.h"
#include "report/threads/overview.h"

static void check_parallelism(size_t lesser, const char *expected)
{
    struct hp_utilisation use = {
        .window_ns = HP_NS_PER_SECOND, .recorded_ns = HP_NS_PER_SECOND, .cpu_count = 4};
    for (size_t i = 0; i < 2 + lesser; i++)
        HP_PUSH(use.threads, {.tid = i + 1, .run_ns = (i < 2 ? 1000 : 10) * HP_NS_PER_MS});
    hp_thread_remarks remarks = hp_thread_remarks_of(&use);
    cr_assert_str_eq(remarks.items->text, expected);
    hp_thread_remarks_deinit(&remarks);
    free(use.threads.items);
}

Test(overview, busy_cpus_are_not_put_down_to_fewer_threads_than_used_them)
{
    check_parallelism(1, "Parallelism: 2 threads kept 2.01 of 4 CPUs busy.");
    check_parallelism(100,
                      "Parallelism: 2 threads, with 100 that ran less, kept 3.00 of 4 CPUs busy.");
}
