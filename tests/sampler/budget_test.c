// How locked memory and CPU time are shared out.
#include "sampler/coverage.h"
#include "sampler/ring_plan.h"
#include "sampler/unwatched.h"
#include "tests/support/shell.h"

Test(ring_plan, fits_any_machine_and_limit)
{
    static const size_t limits_kb[] = {0, 64, 8192, 1 << 20};
    static const unsigned rates[] = {1, 999, 4000, 100000};
    for (size_t cpus = 1; cpus <= 1024; cpus *= 2) {
        for (size_t i = 0; i < HP_COUNT(limits_kb) * HP_COUNT(rates); i++) {
            size_t allowance = (cpus * 516 + limits_kb[i / HP_COUNT(rates)]) << 10;
            unsigned rate = rates[i % HP_COUNT(rates)];
            struct hp_ring_plan plan;
            cr_assert(hp_ring_plan_make(allowance, cpus, rate, true, &plan));
            hp_ring_plan_add_waits(&plan, allowance, cpus);
            hp_ring_plan_add_bell(&plan, allowance, cpus);
            cr_assert_leq(hp_ring_plan_locked_bytes(&plan, cpus), allowance);
            for (int stream = 0; stream < HP_STREAM_COUNT; stream++)
                if ((stream != HP_STREAM_WAITS && stream != HP_STREAM_BELL) ||
                    plan.ring_bytes[stream] || allowance >= 1 << 30)
                    cr_assert_eq(__builtin_popcountl(plan.ring_bytes[stream]), 1);
            cr_assert_eq(plan.wake_bytes[plan.ring_bytes[HP_STREAM_BELL] ? HP_STREAM_BELL
                                                                         : HP_STREAM_MAPPINGS],
                         1);
            cr_assert(plan.stack_bytes % 8 == 0 &&
                      plan.stack_bytes * 8 <= plan.ring_bytes[HP_STREAM_SAMPLES]);
            cr_assert(rate > 999 || cpus > 256 || plan.stack_bytes >= 31 << 10);
        }
    }
}

Test(ring_plan, refuses_when_nothing_fits)
{
    struct hp_ring_plan plan;
    cr_assert_not(hp_ring_plan_make(16 << 10, 2, 999, true, &plan));
}

Test(coverage, missing_time_is_split_by_cause)
{
    struct hp_coverage coverage = {.measures_time = true,
                                   .is_clock = true,
                                   .rate_hz = 1000,
                                   .samples = 300,
                                   .weight = 300000000,
                                   .lost_samples = 100,
                                   .cpu_seconds = 1,
                                   .user_seconds = 0.6,
                                   .system_seconds = 0.4,
                                   .counters = 2000};
    struct hp_event_totals totals = {0};
    assert_near(hp_coverage_settle(&coverage, &totals), 1, 1e-9);
    assert_near(totals.lost_weight / 1e9, 0.1, 1e-9);
    assert_near(totals.kernel_unseen_weight / 1e9, 0.4, 1e-9);
    assert_near(totals.unsampled_weight / 1e9, 0.2, 1e-9);
}

Test(coverage, what_short_tasks_miss_beyond_their_last_periods_is_kernel_time)
{
    struct hp_coverage coverage = {.measures_time = true,
                                   .is_clock = true,
                                   .rate_hz = 1000,
                                   .samples = 3000,
                                   .weight = 300000000,
                                   .cpu_seconds = 1,
                                   .user_seconds = 0.95,
                                   .system_seconds = 0.05,
                                   .counters = 4000,
                                   .unfinished_seconds = 0.2};
    struct hp_event_totals totals = {0};
    assert_near(hp_coverage_settle(&coverage, &totals), 1, 1e-9);
    assert_near(totals.kernel_unseen_weight / 1e9, 0.5, 1e-9);
    assert_near(totals.unsampled_weight / 1e9, 0.2, 1e-9);
}

Test(coverage, user_cycles_cover_only_user_time)
{
    struct hp_coverage coverage = {.measures_time = true,
                                   .rate_hz = 1000,
                                   .samples = 400,
                                   .weight = 1200000000,
                                   .event_count = 1200000000,
                                   .counting_seconds = 1,
                                   .cpu_seconds = 1,
                                   .user_seconds = 0.4,
                                   .system_seconds = 0.6,
                                   .counters = 2};
    struct hp_event_totals totals = {0};
    hp_coverage_settle(&coverage, &totals);
    assert_near(coverage.weight * totals.seconds_per_weight, 0.4, 1e-9);
    assert_near(totals.kernel_unseen_weight * totals.seconds_per_weight, 0.6, 1e-9);
}

Test(coverage, stolen_time_is_not_the_targets_but_its_orphans_time_is)
{
    struct hp_coverage coverage = {.measures_time = true,
                                   .is_clock = true,
                                   .sees_kernel = true,
                                   .rate_hz = 1000,
                                   .samples = 900,
                                   .weight = 900000000,
                                   .cpu_seconds = 1,
                                   .stolen_seconds = 0.3,
                                   .user_seconds = 0.9};
    struct hp_event_totals totals = {0};
    assert_near(hp_coverage_settle(&coverage, &totals), 0.9, 1e-9);
    assert_near(totals.unsampled_weight, 0, 1);

    coverage.stolen_seconds = 0.02;
    assert_near(hp_coverage_settle(&coverage, &totals), 0.98, 1e-9);
}

Test(coverage, the_ending_of_threads_is_outside_the_clock_and_not_unseen_time)
{
    struct hp_coverage coverage = {.measures_time = true,
                                   .is_clock = true,
                                   .rate_hz = 1000,
                                   .samples = 500,
                                   .weight = 500000000,
                                   .cpu_seconds = 1,
                                   .user_seconds = 0.95,
                                   .system_seconds = 0.15,
                                   .counters = 1600};
    struct hp_event_totals totals = {0};
    hp_coverage_settle(&coverage, &totals);
    assert_near(totals.kernel_unseen_weight / 1e9, 0.05, 1e-9);
    assert_near(totals.unwatched_weight / 1e9, 0.1, 1e-9);
    assert_near((totals.unsampled_weight - totals.unwatched_weight) / 1e9, 0.45, 1e-9);
}

Test(coverage, time_that_clocks_on_cpus_missed_counts_even_if_chance_explains_it)
{
    const struct {
        uint64_t samples;
        double total, unsampled, unwatched;
    } cases[] = {{495, 0.495, 0, 0}, {450, 0.5, 0.05, 0}, {430, 0.5, 0.07, 0.07}};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct hp_coverage coverage = {.measures_time = true,
                                       .is_clock = true,
                                       .sees_kernel = true,
                                       .is_filtered = true,
                                       .rate_hz = 1000,
                                       .samples = cases[i].samples,
                                       .weight = cases[i].samples * 1000000,
                                       .cpu_seconds = 0.5,
                                       .user_seconds = 0.3,
                                       .system_seconds = 0.2};
        struct hp_event_totals totals = {0};
        assert_near(hp_coverage_settle(&coverage, &totals), cases[i].total, 1e-9);
        assert_near(totals.unsampled_weight / 1e9, cases[i].unsampled, 1e-9);
        assert_near(totals.unwatched_weight / 1e9, cases[i].unwatched, 1e-9);
    }
}

Test(coverage, whole_cpus_are_advised_only_if_the_events_were_not_there)
{
    HP_AUTO_FREE char *whole_cpus = hp_phrase("{system_wide}");
    for (int on_cpus = 0; on_cpus <= 1; on_cpus++) {
        HP_AUTO(hp_run) struct hp_run *run = hp_run_create("record", "", "");
        run->cpu_seconds = 1;
        hp_unwatched_warn(&(struct hp_unwatched){.on_cpus = on_cpus}, &(struct hp_target){0}, 0.2,
                          run);
        cr_assert_eq(run->notes.count, 1);
        const char *fix = run->notes.items->fix;
        assert_contains(fix, on_cpus ? "taskset" : whole_cpus);
        assert_lacks(fix, on_cpus ? whole_cpus : "taskset");
    }
}
