// What people read: the report, help, doctor, and errors.
#include "tests/support/report.h"

SCRATCH_SUITE(messages);

static void check_failure(const char *command, int status, const char *message)
{
    struct outcome outcome = shell("%s", command);
    cr_assert_eq(outcome.status, status, "%s gave %d: %s", command, outcome.status, outcome.err);
    assert_contains(outcome.err, message);
}

Test(messages, bad_input_names_its_cause)
{
    shell_ok("echo >plain; printf '#!/no/such\\n' >orphan; chmod +x orphan");
    check_failure("hotprof ./absent", 127, "No such file");
    check_failure("hotprof ./plain", 126, "chmod +x");
    check_failure("hotprof ./orphan", 127, "interpreter");
    check_failure("hotprof orphan", 127, "write ./orphan");
    check_failure("hotprof -p 4194999", 1, "no running process has pid 4194999");
    check_failure("hotprof -e cycels touch ran", 125, "did you mean 'cycles'");
    check_failure("hotprof -o /no/such/file touch ran", 125, "cannot write");
    check_failure("hotprof -F 0 true", 2, "--frequency must be from 1");
    check_failure("hotprof -d soon true", 2, "not a duration");
    check_failure("hotprof --frobnicate true", 2, "unknown option '--frobnicate'");
    check_failure("hotprof --format xml true", 2, "no format 'xml'");
    check_failure("hotprof record", 2, "nothing to measure");
    cr_assert_neq(access("ran", F_OK), 0);
}

Test(messages, a_failed_run_keeps_the_old_output_file)
{
    cr_assert_str_eq(shell("echo old >report; hotprof -o report ./absent; cat report").out,
                     "old\n");
}

Test(messages, seccomp_is_told_apart)
{
    build_workload("forbid_perf.c", "");
    check_failure("./app hotprof touch ran", 125, "seccomp filter blocks");
    cr_assert_neq(access("ran", F_OK), 0);
    const cJSON *checks = hp_json_get(shell_json("./app hotprof doctor --json"), "checks");
    assert_contains(hp_json_string(row_named(checks, "sampling"), "cause"), "seccomp");
}

Test(messages, simulated_paranoid_levels_are_told_apart)
{
    assert_contains(shell("%s hotprof true", pmusim("--cpu spr --paranoid 3")).err,
                    "perf_event_paranoid=2");
    const cJSON *checks = hp_json_get(
        shell_json("%s hotprof doctor --json", pmusim("--cpu spr --paranoid 2")), "checks");
    cr_assert(hp_json_bool(row_named(checks, "hardware_counters"), "ok"));
    assert_contains(hp_json_string(row_named(checks, "kernel_samples"), "fix"),
                    "perf_event_paranoid=1");
    assert_contains(hp_json_string(row_named(checks, "system_wide"), "fix"),
                    "perf_event_paranoid=0");
}

Test(messages, a_missing_pmu_is_told_apart)
{
    if (shell("ls -d /sys/bus/event_source/devices/cpu*").status == 0)
        assert_lacks(shell("hotprof -e cycles true").err, "no PMU");
    else
        check_failure("hotprof -e cycles true", 125, "no PMU");
}

Test(messages, a_short_program_gets_advice)
{
    assert_contains(shell_ok("hotprof -o - true"), "too short");
    assert_contains(shell_ok("hotprof -o - sleep 0.3"), "mostly waited");
}

Test(messages, the_report_fits_a_screen_and_blames_the_caller)
{
    build_workload("library_calls.c", "");
    const char *text = shell_ok("hotprof -o - ./app | tee report");
    assert_contains(text, "← clear_all");
    assert_contains(text, "main → clear_all");
    assert_lacks(text, "\033");
    cr_assert_leq(strtol(shell_ok("wc -l <report"), NULL, 10), 30);
}

Test(messages, a_terminal_gets_colour_and_progress)
{
    build_workload("halves.c", "");
    const char *screen = shell_ok("TERM=xterm NO_COLOR= script -qec 'hotprof ./app' /dev/null");
    assert_contains(screen, "\033[31m");
    assert_contains(screen, "hotprof: 0.");
    assert_lacks(shell_ok("TERM=xterm NO_COLOR=1 script -qec 'hotprof ./app' /dev/null"),
                 "\033[0m");
}

Test(messages, help_comes_from_the_table)
{
    assert_contains(shell_ok("hotprof --help"), "doctor");
    assert_contains(shell_ok("hotprof record -h"), "-F, --frequency HZ");
    cr_assert_str_eq(shell_ok("hotprof version"), "hotprof " HP_VERSION "\n");
}
