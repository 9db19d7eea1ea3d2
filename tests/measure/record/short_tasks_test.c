// Threads and processes that live for less than a period, at the default rate.
#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/report.h"

SCRATCH_SUITE(short_tasks);

// The two functions take the same time on any machine. Missing the short tasks would put them 35
// points apart. The median of three runs is judged, which two on one side settle.
static void check_shares(const char *prefix, const char *kind)
{
    build_workload("short_tasks.c", "");
    for (int near = 0, far = 0; near < 2;) {
        const cJSON *report =
            shell_json("%s hotprof --no-store --json -o - ./app %s 800 500", prefix, kind);
        double brief = total_pct(report, "short_task"), lasting = total_pct(report, "long_task");
        if (lasting > 10 && fabs(brief - lasting) < 5)
            near++;
        else
            cr_assert_lt(++far, 2, "short_task has %.1f%%, long_task %.1f%%", brief, lasting);
    }
}

Test(short_tasks, threads_get_their_share)
{
    check_shares("", "threads");
}

Test(short_tasks, processes_get_their_share)
{
    check_shares("", "processes");
}

Test(short_tasks, threads_get_their_share_without_privilege)
{
    check_shares("$AS_USER", "threads");
}

Test(short_tasks, other_programs_stay_out_of_the_profile)
{
    build_workload("short_tasks.c", "");
    const cJSON *report =
        shell_json("./app threads 1 20000000 >/dev/null 2>&1 & "
                   "hotprof --no-store --json -o - ./app threads 400 500; kill $!");
    cr_assert_gt(total_pct(report, "short_task"), 15);
    // The rival's mappings are unknown, so its samples would be half of all, and have no names.
    cr_assert_lt(quality_pct(report, "unnamed_pct"), 25);
}

static double samples_a_second(const cJSON *report)
{
    return hp_json_number(report, "samples") / hp_json_number(report, "cpu_seconds");
}

Test(short_tasks, the_rate_is_higher_only_while_they_last_and_only_by_default)
{
    require_that(shell("$AS_USER hotprof -a --no-store true").status,
                 "a user who may not sample whole CPUs");
    build_workload("short_tasks.c", "");
    const char *record = "$AS_USER hotprof --no-store --json -o -";
    const cJSON *report =
        shell_json("%s sh -c './app threads 200 500; ./app threads 1 300000'", record);
    cr_assert(warning_with(report, "Tasks were short"));
    cr_assert_lt(samples_a_second(report), 5000);
    cr_assert_lt(samples_a_second(shell_json("%s ./app threads 2 50000", record)), 1200);
    cr_assert_lt(samples_a_second(shell_json("%s -F 999 ./app threads 100 500", record)), 1200);
}

Test(short_tasks, a_thread_that_is_sampled_at_its_birth_has_a_whole_stack)
{
    require_root();
    build_workload("short_tasks.c", "");
    const char *newborn =
        shell_ok("hotprof -e cpu-clock -F 9999 --format folded -o - ./app threads 4000 0 | "
                 "grep ret_from_fork");
    assert_lacks(newborn, "[truncated]");
}

Test(short_tasks, chosen_processes_keep_their_count_and_their_scheduled_time)
{
    const cJSON *all = shell_json(
                    "hotprof --json -o - sh -c 'for _ in $(seq 200); do /bin/true; done'"),
                *whole = row_named(hp_json_get(all, "process_names"), "true"),
                *chosen = row_named(hp_json_get(shell_json("hotprof report --json --process true"),
                                                "process_names"),
                                    "true");
    assert_near(hp_json_number(chosen, "count"), 200, 0);
    assert_near(hp_json_number(chosen, "cpu_seconds"), hp_json_number(whole, "cpu_seconds"), 0);
}

// Some events go soon after the 128th thread. The number of ours that are open shows it.
static void check_stream_of_threads(const char *prefix)
{
    build_workload("halves.c", "&& mv app later");
    build_workload("short_tasks.c", "");
    write_file("run.sh", "events() { ls -l /proc/$PPID/fd 2>&1 | grep -c perf_event; }\n"
                         "before=$(events); ./app threads 1000 0\n"
                         "for _ in $(seq 200); do\n"
                         "    [ $(events) -lt $before ] && exec ./later 100; sleep 0.01\n"
                         "done\n");
    const cJSON *report = shell_json("%s hotprof --no-store --json -o - sh run.sh", prefix);
    cr_assert_gt(total_pct(report, "heavy"), 0);
    int threads = 0;
    HP_EACH_JSON (thread, hp_json_get(hp_json_get(report, "utilisation"), "threads"))
        threads += hp_equal(hp_json_text(thread, "name"), "app");
    // A birth can fall between the two sets' readings of the clock.
    assert_near(threads, 1001, 1);
}

Test(short_tasks, a_stream_of_threads_moves_the_events_to_the_cpus_and_none_is_missed)
{
    require_root();
    check_stream_of_threads("");
}

Test(short_tasks, without_privilege_it_closes_the_bell_and_none_is_missed)
{
    check_stream_of_threads("$AS_USER");
}
