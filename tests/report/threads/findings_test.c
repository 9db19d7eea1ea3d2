// Which lines a report gains.
#include "report/threads/overview.h"
#include "tests/support/shell.h"

// For a run of one second on 4 CPUs, by threads that ran for these times and were never preempted.
static const char *findings_for(const int *run_ms, size_t count)
{
    static char text[1000];
    HP_AUTO(hp_utilisation) struct hp_utilisation *sums = HP_NEW(struct hp_utilisation);
    sums->window_ns = sums->recorded_ns = 1e9;
    sums->cpu_count = 4;
    for (size_t i = 0; i < count; i++)
        HP_PUSH(sums->threads, {.tid = i + 1, .name = "t", .run_ns = run_ms[i] * 1e6});
    HP_SCOPED(hp_thread_remarks_deinit) hp_thread_remarks findings = hp_thread_remarks_of(sums);
    char *end = stpcpy(text, "");
    HP_EACH (finding, findings)
        end = stpcpy(end, finding->text);
    return text;
}

Test(findings, one_busy_thread_needs_no_comment)
{
    cr_assert_str_eq(findings_for((int[]){990, 10}, 2), "");
}

Test(findings, even_workers_show_only_their_parallelism)
{
    const char *text = findings_for((int[]){900, 850, 800, 2}, 4);
    assert_contains(text, "3 threads kept 2.55 of 4 CPUs busy");
    assert_lacks(text, "Imbalance");
}

Test(findings, lesser_threads_are_counted_where_they_add_up)
{
    assert_contains(findings_for((int[]){1000, 1000, 40, 40, 40}, 5),
                    "2 threads, with 3 that ran less, kept 2.12 of 4 CPUs busy");
}

Test(findings, a_straggler_is_named)
{
    assert_contains(findings_for((int[]){900, 400, 200}, 3),
                    "t (1) ran for 900 ms, and the other 2 of its process for 300 ms on average");
}

Test(findings, waiting_is_told_with_the_share_that_ran)
{
    assert_contains(findings_for((int[]){60, 60}, 2), "ran for 12.0% of the time");
}
