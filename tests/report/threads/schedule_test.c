// Summing up live records, on sequences whose answer is known.
#include "profile/switches.h"
#include "sampler/cpufreq.h"
#include "tests/report/threads/traces.h"

enum {
    MS = 1000000,
    PID = 10
};

#define AT_MS(ms, on, thread)                                                                      \
    .time_ns = (uint64_t)((ms)*MS), .cpu = (on), .pid = PID, .tid = (thread)
#define IN(ms, on, tid) ((struct hp_event){HP_EVENT_SWITCH, AT_MS(ms, on, tid)})
#define OUT(ms, on, tid, preempt)                                                                  \
    ((struct hp_event){HP_EVENT_SWITCH, AT_MS(ms, on, tid),                                        \
                       .context_switch = {true, preempt, false}})
#define NAME(ms, on, tid, text, exec)                                                              \
    ((struct hp_event){HP_EVENT_NAME, AT_MS(ms, on, tid), .name = {text, exec}})
#define FORK(ms, tid) ((struct hp_event){HP_EVENT_FORK, AT_MS(ms, 0, tid), .parent = {PID, PID}})
#define EXIT(ms, on, tid) ((struct hp_event){HP_EVENT_EXIT, AT_MS(ms, on, tid)})

// From 100 ms to 200 ms. The result lasts until the next call.
static const struct hp_utilisation *sum_up(const struct hp_event *events, size_t count,
                                           bool system_wide)
{
    static struct hp_utilisation *last;
    hp_utilisation_destroy(last);
    last = HP_NEW(struct hp_utilisation);
    HP_AUTO(hp_switches) struct hp_switches *switches = hp_switches_create(last, 100 * MS, true);
    for (size_t i = 0; i < count; i++) {
        struct hp_event event = events[i];
        if (event.type == HP_EVENT_SWITCH)
            event.context_switch.of_cpu = system_wide;
        hp_switches_add(switches, &event);
    }
    hp_switches_finish(switches, 200 * MS);
    return last;
}

static void check_times(const struct hp_thread_use *thread, double run_ms, double preempted_ms,
                        double blocked_ms)
{
    assert_near(thread->run_ns, run_ms * MS, 1);
    assert_near(thread->preempted_ns, preempted_ms * MS, 1);
    assert_near(thread->blocked_ns, blocked_ms * MS, 1);
}

Test(schedule, a_life_divides_into_running_preempted_and_blocked)
{
    const struct hp_event events[] = {
        NAME(110, 0, PID, "app", true),
        FORK(111, 11),
        IN(113, 1, 11),
        OUT(120, 1, 11, true),
        OUT(121, 0, PID, false),
        IN(125, 0, 11),
        OUT(126, 0, 11, false),
        IN(146, 0, 11),
        EXIT(150, 0, 11),
        FORK(160, 11),
        IN(161, 1, 11),
        NAME(162, 1, 11, "again", false),
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), false);
    const struct hp_thread_use *first = thread_called(sums, 11, "app");
    check_times(first, 12, 7, 20);
    cr_assert(first->slices == 3 && first->longest_ns == 7 * MS && first->cpus.count == 2);
    check_times(thread_called(sums, PID, "app"), 11, 0, 79);
    check_times(thread_called(sums, 11, "again"), 39, 1, 0);
    cr_assert_str_eq(process_of(sums, first), "10 app");
}

Test(schedule, attached_threads_count_from_the_start)
{
    const struct hp_event events[] = {
        NAME(0, 0, 11, "asleep", false),
        NAME(0, 0, 12, "running", false),
        NAME(0, 0, 13, "never off", false),
        {HP_EVENT_SAMPLE, AT_MS(101, 1, 13)},
        OUT(130, 0, 12, false),
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), false);
    check_times(thread_called(sums, 11, "asleep"), 0, 0, 100);
    check_times(thread_called(sums, 12, "running"), 30, 0, 70);
    check_times(thread_called(sums, 13, "never off"), 100, 0, 0);
    cr_assert_eq(sum_up(events, HP_COUNT(events), true)->threads.count, 2);
}

Test(schedule, the_whole_system_leaves_out_idle_and_follows_an_exit_to_its_end)
{
    const struct hp_event events[] = {
        NAME(0, 0, 11, "a", false), OUT(110, 0, 0, true),           IN(110, 0, 11),
        EXIT(120, 0, 11),           OUT(121, 0, UINT32_MAX, false), IN(121, 0, 0),
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), true);
    cr_assert_eq(sums->threads.count, 1);
    check_times(thread_called(sums, 11, "a"), 11, 0, 10);
}

Test(schedule, a_direct_switch_is_charged_to_the_next_thread)
{
    const struct hp_event events[] = {NAME(100, 0, PID, "app", true), FORK(100, 11),
                                      OUT(110, 0, PID, false), IN(110.002, 0, 11)};
    check_times(thread_called(sum_up(events, HP_COUNT(events), false), 11, "app"), 90, 10, 0);
}

Test(schedule, lost_births_and_exits_make_no_waits)
{
    const struct hp_event events[] = {
        NAME(100, 0, PID, "app", true),
        FORK(101, 11),
        FORK(102, 12),
        FORK(103, 13),
        IN(104, 1, 13),
        OUT(105, 1, 13, false),
        EXIT(110, 1, 11),
        {HP_EVENT_LOST, AT_MS(120, 1, 0), .lost = {HP_STREAM_SWITCHES, 9}},
        IN(150, 1, 14),
        EXIT(151, 1, 14),
        {HP_EVENT_LOST, AT_MS(160, 1, 0), .lost = {HP_STREAM_MAPPINGS, 9}},
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), false);
    check_times(thread_called(sums, 11, "app"), 0, 0, 0);
    check_times(thread_called(sums, 12, "app"), 0, 0, 0);
    check_times(thread_called(sums, 13, "app"), 1, 1, 0);
    check_times(&sums->threads.items[4], 1, 0, 0);
}

Test(schedule, time_without_records_is_given_to_no_state)
{
    const struct hp_event events[] = {
        NAME(100, 0, PID, "app", true),
        FORK(100, 11),
        OUT(110, 0, PID, false),
        IN(110, 0, 11),
        {HP_EVENT_LOST, AT_MS(150, 0, 11), .lost = {HP_STREAM_SWITCHES, 9}},
        OUT(150, 0, 11, false),
        IN(160, 0, PID),
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), false);
    check_times(thread_called(sums, PID, "app"), 50, 0, 10);
    check_times(thread_called(sums, 11, "app"), 0, 10, 0);
}

Test(schedule, a_thread_that_execs_becomes_the_main_one)
{
    const struct hp_event events[] = {
        NAME(100, 0, PID, "app", true),
        FORK(100, 11),
        IN(110, 1, 11),
        EXIT(120, 0, PID),
        NAME(121, 1, PID, "next", true),
        OUT(130, 1, PID, false),
        IN(190, 1, PID),
    };
    const struct hp_utilisation *sums = sum_up(events, HP_COUNT(events), false);
    check_times(thread_called(sums, PID, "app"), 20, 0, 0);
    check_times(thread_called(sums, PID, "next"), 30, 10, 60);
}

SCRATCH_SUITE(cpufreq);

Test(cpufreq, keeps_the_range_of_each_cpu_that_has_a_driver)
{
    HP_AUTO(hp_utilisation) struct hp_utilisation *sums = HP_NEW(struct hp_utilisation);
    struct hp_cpufreq cpufreq = {".", .cpus = {(unsigned[]){0, 2}, 2, 2}};
    hp_cpufreq_poll(&cpufreq, sums);
    cr_assert_eq(sums->frequencies.count, 0);
    for (int khz = 800000; khz <= 2400000; khz += 1600000) {
        shell_ok("mkdir -p cpu2/cpufreq; echo %d >cpu2/cpufreq/scaling_cur_freq", khz);
        for (size_t i = 0; i < cpufreq.cpus.count; i++) // a poll may stop after one
            hp_cpufreq_poll(&cpufreq, sums);
    }
    cr_assert_eq(sums->frequencies.items[0].readings, 0);
    cr_assert_eq(sums->frequencies.items[2].least_khz, 800000);
    cr_assert_eq(sums->frequencies.items[2].greatest_khz, 2400000);
}
