// Launching, attaching, and every way in which a run can end.
#include "tests/support/report.h"

SCRATCH_SUITE(targets);

#define WITH_SERVER(start, then)                                                                   \
    start " & server=$!; trap 'kill $server' EXIT; until [ -e ready ]; do sleep 0.02; done; " then

static void check_server(const cJSON *report)
{
    assert_near(self_pct(report, "old_thread"), 50, 7);
    assert_near(self_pct(report, "new_thread"), 50, 7);
}

Test(targets, attaches_by_pid_to_old_and_new_threads)
{
    build_workload("server.c", "");
    const cJSON *report =
        shell_json(WITH_SERVER("$AS_USER ./app", "$AS_USER hotprof -p $server -d 1s --json"));
    check_server(report);
    cr_assert_str_eq(hp_json_text(report, "ending"), "time_limit");
    cr_assert_leq(hp_json_number(report, "cpu_seconds"),
                  1.1 * hp_json_number(report, "wall_seconds"));
}

// Most of its addresses get one sample, and those are blamed last.
Test(targets, a_program_that_is_deleted_after_its_end_keeps_its_names)
{
    shell_ok("{ echo 'volatile long v; int main(void) { for (long i = 0; i < 400000; i++) {'; "
             "seq 300 | sed 's/.*/v += i * &;/'; echo '} }'; } | gcc -O1 -g -x c - -o once");
    const cJSON *report =
        shell_json("hotprof --json -o - sh -c './once; sleep 0.1; rm once; sleep 0.1'");
    cr_assert_gt(total_pct(report, "main"), 50);
    cr_assert_lt(quality_pct(report, "unnamed_pct"), 15);
    cr_assert_not(warning_with(report, "is gone"));
}

// At this rate the rings are emptied every 50 ms, which alone would find few of these files.
Test(targets, a_mapping_wakes_an_ordinary_users_drain)
{
    write_file("brief.c", "#include \"burn.h\"\nint main(void) { BURN(10); }\n");
    shell_ok("gcc -O1 -I\"$WORKLOADS\" -c brief.c &&"
             "for i in $(seq 10 29); do gcc -Wl,--build-id=0x$i$i$i$i brief.o -o brief$i; done");
    const cJSON *report = shell_json("$AS_USER hotprof -e cpu-clock -F 199 --json -o - sh -c "
                                     "'for p in brief??; do ./$p; rm -f $p; done'");
    cr_assert_lt(quality_pct(report, "unnamed_pct"), 25);
}

Test(targets, attaches_by_name_to_a_deleted_binary)
{
    build_workload("server.c", "&& mv app srv$PPID && echo srv$PPID >name");
    check_server(shell_json(WITH_SERVER("name=$(cat name); $AS_USER ./$name",
                                        "rm $name; $AS_USER hotprof -p $name -d 1s --json")));
}

Test(targets, attaches_when_the_main_thread_has_ended)
{
    build_workload("server.c", "");
    check_server(
        shell_json(WITH_SERVER("./app detach", "sleep 0.1; hotprof -p $server -d 1s --json")));
}

Test(targets, a_name_never_matches_hotprof_or_its_shell)
{
    struct outcome outcome = shell("sh -c 'hotprof -p no-such-name-'$$' -d 1s; exit $?'");
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "no running process matches");
}

Test(targets, attaching_ends_with_the_process)
{
    build_workload("halves.c", "");
    const cJSON *report = shell_json("./app 600 & sleep 0.1; hotprof -p $! --json");
    cr_assert_gt(total_pct(report, "work"), 90);
}

Test(targets, samples_the_whole_system)
{
    require_root();
    build_workload("server.c", "-Dold_thread=system_wide_marker");
    const cJSON *report = shell_json(WITH_SERVER("./app", "hotprof -a -d 1s --json"));
    cr_assert_gt(self_pct(report, "system_wide_marker"), 0);
    cr_assert_gt(total_pct(report, "start_thread"), 0);
}

Test(targets, the_program_keeps_its_streams_and_status)
{
    struct outcome outcome = shell("echo in | hotprof sh -c 'cat; echo err >&2; exit 7' --json");
    cr_assert_eq(outcome.status, 7);
    cr_assert_str_eq(outcome.out, "in\n");
    cr_assert(hp_starts_with(outcome.err, "err\n"));
    assert_contains(outcome.err, "exited with status 7");
    cr_assert_eq(shell("hotprof sh -c 'kill -ABRT $$'").status, 134);
    cr_assert_str_eq(shell_ok("hotprof ls /proc/self/fd"), shell_ok("ls /proc/self/fd"));
    cr_assert_str_eq(shell_ok("hotprof --cwd / --env A=b sh -c 'echo $PWD$A'"), "/b\n");
}

Test(targets, a_closed_stream_stays_closed_and_no_file_takes_its_place)
{
    const char *look = "sh -c 'test ! -e /proc/$$/fd/0 -a ! -e /proc/$$/fd/2 &&"
                       " readlink /proc/$PPID/fd/0 /proc/$PPID/fd/2'";
    cr_assert_str_eq(shell_ok("hotprof -o out.json %s <&- 2>&-", look), "/\n/\n");
    assert_contains(shell("hotprof list >&-").err, "cannot write the result");
    assert_contains(shell("hotprof mcp-serve >&-").err, "cannot use standard output");
}

Test(targets, the_time_limit_stops_the_whole_family)
{
    build_workload("halves.c", "");
    const cJSON *report = shell_json(
        "hotprof -d 500ms --json -o - sh -c \"trap '' TERM; ./app 99000 & echo \\$! >pid; wait\"");
    cr_assert_str_eq(hp_json_text(report, "ending"), "time_limit");
    cr_assert_gt(total_pct(report, "work"), 90);
    cr_assert_neq(shell("kill -0 $(cat pid)").status, 0);
}

Test(targets, signals_still_give_the_report)
{
    build_workload("halves.c", "");
    static const char *const senders[] = {"timeout --foreground -s INT 0.5", "timeout -s INT 0.5",
                                          "timeout --foreground -s TERM 0.5"};
    for (size_t i = 0; i < HP_COUNT(senders); i++) {
        const cJSON *report =
            shell_json("%s hotprof --json -o - sh -c 'echo $$ >pid; exec ./app 99000'", senders[i]);
        cr_assert_gt(total_pct(report, "work"), 80);
        cr_assert_neq(shell("kill -0 $(cat pid)").status, 0);
    }
}

Test(targets, lost_samples_are_counted_and_not_shared_out)
{
    build_workload("halves.c", "");
    const cJSON *report = shell_json(
        "hotprof --json -o - sh -c 'sleep 0.1; kill -STOP $PPID; ./app 1000; kill -CONT $PPID'");
    cr_assert_gt(quality_pct(report, "lost_pct"), 30);
    assert_near(total_pct(report, "work") + quality_pct(report, "lost_pct"), 100, 5);
    cr_assert_not_null(warning_with(report, "was lost"));
}

Test(targets, small_rings_shed_depth_and_keep_samples)
{
    build_workload("halves.c", "");
    const cJSON *report =
        shell_json("ulimit -l 64; $AS_USER hotprof -F 9999 --json -o - ./app 1000");
    assert_near(self_pct(report, "heavy") / self_pct(report, "light"), 1.5, 0.25);
    cr_assert_lt(quality_pct(report, "lost_pct"), 10);
}

Test(targets, another_event_has_no_seconds)
{
    const cJSON *report =
        shell_json("hotprof -e Page-Faults --json -o - python3 -c 'x = bytearray(b\"a\") * 10**8'");
    cr_assert_gt(hp_json_number(report, "samples"), 0);
    cr_assert(cJSON_IsNull(
        hp_json_get(cJSON_GetArrayItem(hp_json_get(report, "functions"), 0), "self_seconds")));
}

Test(targets, simulated_pmus_sample_cycles)
{
    build_workload("halves.c", "");
    static const char *const machines[] = {"--cpu spr", "--cpu adl", "--cpu skx --paranoid 2"};
    for (size_t i = 0; i < HP_COUNT(machines); i++) {
        const cJSON *report = shell_json("%s hotprof --json -o - ./app", pmusim("%s", machines[i]));
        cr_assert_str_eq(hp_json_text(report, "event"), "cycles");
        assert_near(total_pct(report, "heavy"), 60, 5);
    }
}

Test(targets, simulated_pmu_takes_a_libpfm_name)
{
    build_workload("halves.c", "");
    shell_ok("LIBPFM_FORCE_PMU=icx %s hotprof -e BR_MISP_RETIRED:ALL_BRANCHES ./app 100",
             pmusim("--cpu icx --log log"));
    assert_contains(shell_ok("cat log"), "BR_MISP_RETIRED.ALL_BRANCHES");
}
