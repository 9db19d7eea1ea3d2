// Counting in this process, with software events, which need no PMU.
#include "sampler/counters.h"

#include <pthread.h>

#include "base/clock.h"
#include "tests/support/shell.h"

static void *burn_50_ms(void *unused)
{
    int64_t until_ns = hp_clock_ns(CLOCK_THREAD_CPUTIME_ID) + 50 * HP_NS_PER_MS;
    while (hp_clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
        continue;
    return unused;
}

Test(counters, they_count_only_while_enabled_and_follow_new_threads)
{
    struct hp_counter_group group = {.count = 2};
    for (size_t i = 0; i < group.count; i++)
        group.attrs[i] = (struct perf_event_attr){
            .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = 1};
    hp_counter_groups groups = {&group, 1, 1};
    HP_AUTO(hp_counters) struct hp_counters *counters = NULL;
    assert_ok(hp_counters_open(&groups, NULL, &counters));
    burn_50_ms(NULL);
    cr_assert_eq(hp_counters_read(counters), 0);
    cr_assert(group.values[0] != group.values[0], "what never ran is NaN");

    hp_counters_enable(counters, true);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, burn_50_ms, NULL), 0);
    burn_50_ms(NULL);
    pthread_join(thread, NULL);
    hp_counters_enable(counters, false);
    double seconds = hp_counters_read(counters);
    cr_assert_geq(seconds, 0.095);
    assert_near(group.values[1] / 1e9, seconds, 0.2 * seconds);

    burn_50_ms(NULL);
    cr_assert_eq(hp_counters_read(counters), seconds);
}
