#include "tests/support/report.h"

SCRATCH_SUITE(compare);

static void record_builds(const char *options)
{
    build_workload("thirds.c", "-DSOLVE_MS=300 && mv app old");
    build_workload("thirds.c", "-DSOLVE_MS=210 && mv app new");
    shell_ok("hotprof -F 3001 %s -L build=old ./old && hotprof -F 3001 %s -L build=new ./new",
             options, options);
}

Test(compare, names_the_function_that_got_faster_and_no_other)
{
    record_builds("--repeat 3");
    const cJSON *result =
        shell_json("hotprof compare --label-a build=old --label-b build=new --json");
    const cJSON *functions = hp_json_get(result, "functions");
    cr_assert_str_eq(hp_json_text(result, "verdict"), "improved");
    cr_assert_str_eq(hp_json_text(result, "intervals_cover"), "run_to_run");
    cr_assert_eq(cJSON_GetArraySize(functions), 1);
    assert_near(hp_json_number(row_named(functions, "solve"), "delta_pct"), -30, 5);
    assert_near(hp_json_number(hp_json_get(result, "total"), "a"), 0.9, 0.1);
    assert_near(
        hp_json_number(hp_json_get(shell_json("hotprof report --json"), "repeats"), "count"), 3, 0);
}

Test(compare, single_runs_say_what_their_intervals_cover_and_can_fail_a_build)
{
    record_builds("");
    const char *text =
        shell_ok("hotprof compare --label-a build=old --label-b build=new --fail-above 5%%");
    assert_contains(text, "B is faster");
    assert_contains(text, "sampling error only");
    assert_lacks(text, "parse");
    cr_assert_eq(
        shell("hotprof compare --label-a build=new --label-b build=old --fail-above 5").status, 1);
    cr_assert_eq(
        shell("hotprof compare --label-a build=new --label-b build=old --fail-above 30").status, 0);
    assert_contains(shell_ok("hotprof compare --label-a build=old --label-b build=new --csv"),
                    "solve");
    assert_contains(
        shell_ok("hotprof compare --label-a build=old --label-b build=new --format html"), "solve");
}

Test(compare, bad_choices_of_runs)
{
    shell_ok("hotprof -L e=time true && hotprof -L e=faults -e page-faults true");
    cr_assert_eq(shell("hotprof compare").status, 2);
    cr_assert_eq(shell("hotprof compare ffffffff last").status, 1);
    assert_contains(shell("hotprof compare --label-a e=time --label-b e=faults").err,
                    "no common unit");
    assert_contains(shell("hotprof compare last last --by bench").err,
                    "no bench results in common");
}

Test(compare, repeats_stop_at_a_failure)
{
    struct outcome outcome =
        shell("hotprof --repeat 5 sh -c 'echo >>count; [ $(wc -l <count) -lt 3 ]'");
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "only 2 of 5 repeats");
}
