// Recordings, against each thread's own CPU clock.
#include "base/files.h"
#include "tests/support/report.h"

SCRATCH_SUITE(live);

// What the hypervisor has taken from all CPUs, which the kernel counts in ticks of 10 ms.
static double stolen_ms(void)
{
    return 10 * strtod(shell_ok("awk '{print $9; exit}' /proc/stat"), NULL);
}

static const cJSON *rows_of(const cJSON *report)
{
    return hp_json_get(hp_json_get(report, "utilisation"), "threads");
}

static const char *finding(const cJSON *report, const char *kind)
{
    HP_EACH_JSON (item, hp_json_get(hp_json_get(report, "utilisation"), "findings"))
        if (hp_equal(hp_json_text(item, "kind"), kind))
            return hp_json_text(item, "text");
    return NULL;
}

// Returns how many workers ran within 2% of their own clocks, allowing them `slack_ms` more.
static int count_exact(const cJSON *report, int workers, double slack_ms)
{
    HP_AUTO_FREE char *clocks = hp_read_file(NULL, "clocks");
    char *next = clocks;
    int exact = 0;
    for (int number = 1; number <= workers; number++) {
        HP_AUTO_FREE char *name = hp_format("w%d", number);
        const cJSON *row = row_named(rows_of(report), name);
        cr_assert(row, "%s is missing", name);
        cr_assert_eq(hp_json_number(row, "tid"), strtod(next, &next));
        double own_ms = strtod(next, &next), run_ms = 1e3 * hp_json_number(row, "run_seconds");
        exact += run_ms >= 0.98 * own_ms && run_ms <= 1.02 * own_ms + slack_ms;
    }
    return exact;
}

Test(live, run_times_match_each_threads_own_clock)
{
    build_workload("thread_clocks.c", "");
    static const char *const users[] = {"", "$AS_USER"};
    for (size_t i = 0; i < HP_COUNT(users); i++) {
        double before_ms = stolen_ms();
        const cJSON *report = shell_json(
            "rm -f clocks; STAGGER=1 %s hotprof --no-store --json -o - ./app 3 20 3 30", users[i]);
        cr_assert_eq(count_exact(report, 3, stolen_ms() - before_ms + 10), 3);
        assert_contains(finding(report, "imbalance"), "w3");
        const cJSON *first = row_named(rows_of(report), "w1");
        cr_assert_geq(hp_json_number(first, "blocked_seconds"), 0.089);
        cr_assert_not(hp_json_bool(first, "is_main"));
        cr_assert(hp_json_bool(row_named(rows_of(report), "app"), "is_main"));
    }
}

// A thread cannot time its own exit, which is about 2% of so short a life. They share one CPU,
// since a thread's own clock starts when another CPU wakes it, which can be 30 µs before it runs.
Test(live, threads_too_short_to_be_sampled_are_all_there)
{
    build_workload("thread_clocks.c", "");
    const cJSON *report =
        shell_json("$AS_USER hotprof --no-store --json -o - taskset -c 0 ./app 600 0.5 1 0");
    cr_assert_eq(cJSON_GetArraySize(rows_of(report)), 601);
    cr_assert_gt(count_exact(report, 600, 0.02), 450);
}

Test(live, threads_that_share_a_cpu_are_preempted)
{
    build_workload("thread_clocks.c", "");
    const cJSON *report =
        shell_json("cpu=$(awk '/Cpus_allowed_list/ {print $2 + 0}' /proc/self/status);"
                   "hotprof --json -o - taskset -c $cpu ./app 3 80 1 0");
    const cJSON *row = row_named(rows_of(report), "w2");
    cr_assert_eq(hp_json_number(row, "cpus_used"), 1);
    cr_assert_gt(hp_json_number(row, "preempted_seconds"), 0.08);
    cr_assert(finding(report, "preempted"));
    cr_assert(finding(report, "parallelism"));
    cr_assert_null(finding(report, "waiting"));
}

Test(live, a_program_that_mostly_waits_is_told_so)
{
    assert_contains(shell_ok("hotprof --no-waits -o - sleep 0.2"), "Mostly waiting");
    assert_contains(shell_ok("hotprof -o - sleep 0.4"), "Limited by waiting. 1 thread sleeps 4");
    const cJSON *result = hp_json_get(shell_json("hotprof threads -p 'sl*' --json"), "result");
    const cJSON *row = hp_json_get(result, "threads")->child;
    cr_assert_str_eq(hp_json_text(row, "threadName"), "sleep");
    cr_assert_geq(hp_json_number(row, "blockedSeconds"), 0.399);
    cr_assert_eq(cJSON_IsNull(hp_json_get(result, "frequency")),
                 hp_read_number(0, "/sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq") == 0);
}

Test(live, an_attached_threads_states_fill_the_window)
{
    const cJSON *report =
        shell_json("sh -c 'touch ready; while :; do :; done' & trap \"kill $!\" EXIT;"
                   "until [ -e ready ]; do sleep 0.01; done;"
                   "hotprof -p $! -d 300ms --json");
    const cJSON *row = row_named(rows_of(report), "sh");
    assert_near(hp_json_number(row, "run_seconds") + hp_json_number(row, "preempted_seconds") +
                    hp_json_number(row, "blocked_seconds"),
                hp_json_number(hp_json_get(report, "utilisation"), "window_seconds"), 1e-6);
    assert_near(hp_json_number(row, "run_seconds"), hp_json_number(report, "cpu_seconds"), 0.03);
}

Test(live, the_whole_system_shows_a_programs_threads)
{
    require_root();
    build_workload("thread_clocks.c", "");
    double before_ms = stolen_ms();
    shell_ok("hotprof -a -o /dev/null ./app 2 50 1 0");
    double slack_ms = stolen_ms() - before_ms + 10;
    const cJSON *result = hp_json_get(shell_json("hotprof threads --json"), "result");
    double own_ms = 0;
    HP_EACH_JSON (row, hp_json_get(result, "threads"))
        if (!shell("grep -q '^%.0f ' clocks", hp_json_number(row, "tid")).status)
            own_ms += 1e3 * hp_json_number(row, "runtimeSeconds");
    cr_assert(own_ms > 98 && own_ms < 102 + slack_ms, "%f", own_ms);
}

// With hotprof stopped, the ring of switches overflows while that of the few samples does not.
Test(live, lost_switches_are_counted_and_cost_no_samples)
{
    build_workload("ping_pong.c", "");
    const cJSON *report =
        shell_json("hotprof -F 5 --json -o - sh -c "
                   "'kill -STOP $PPID; ./app 30000 >/dev/null; kill -CONT $PPID' | cat");
    double slices = 0, lost = hp_json_number(hp_json_get(report, "utilisation"), "lost_records");
    HP_EACH_JSON (row, rows_of(report))
        slices += hp_json_number(row, "times_scheduled");
    cr_assert_gt(lost, 0);
    assert_near(lost + 2 * slices, 4 * 30000, 3000);
    cr_assert(warning_with(report, "--no-switches"));
    cr_assert_eq(quality_pct(report, "lost_pct"), 0);
    cr_assert_null(warning_with(report, "records of mappings"));
}

Test(live, the_records_can_be_turned_off)
{
    shell_ok("hotprof -o /dev/null true");
    cr_assert_null(rows_of(shell_json("hotprof --no-switches --json -o - true")));
    struct outcome outcome = shell("hotprof threads");
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "--no-switches");
}

Test(live, says_that_only_the_first_repeat_is_shown)
{
    assert_lacks(shell_ok("hotprof true && hotprof threads"), "repeats");
    assert_contains(shell_ok("hotprof --repeat 3 true && hotprof threads"), "first of 3 repeats");
}
