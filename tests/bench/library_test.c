// A benchmark program that runs alone.
#include "tests/bench/results.h"

SCRATCH_SUITE(library);

Test(library, times_are_those_of_the_loop_alone)
{
    const cJSON *results = shell_json("$BUILD/bench_known --json " QUICK);
    assert_near(median_us(results, "plain"), 52, 2);
    assert_near(median_us(results, "range/10"), 11, 1);
    assert_near(median_us(results, "range/100"), 104, 4);
    assert_near(median_us(results, "long_setup"), 52, 2);
    assert_near(median_us(results, "pausing"), 52, 2);
    assert_near(median_us(results, "lazy"), 5.5, 0.5);
    assert_near(hp_json_number(benchmark(results, "faulting"), "page_faults"), 1, 0.1);

    const cJSON *plain = benchmark(results, "plain");
    double median = hp_json_number(plain, "median_ns");
    cr_assert(hp_json_number(plain, "ci_low_ns") <= median &&
              median <= hp_json_number(plain, "ci_high_ns"));
    assert_near(hp_json_number(plain, "items_per_second") * median / 1e9, 5, 0.001);
    assert_near(hp_json_number(plain, "bytes_per_second") * median / 1e9, 1000, 0.1);

    cr_assert(hp_json_bool(benchmark(results, "discarded"), "optimised_away"));
    cr_assert(!hp_json_bool(benchmark(results, "kept"), "optimised_away"));
    cr_assert(!hp_json_bool(benchmark(results, "one_instruction"), "optimised_away"));
    assert_contains(warning_with(results, "optimised away"), "discarded: ");
    cr_assert(cJSON_IsObject(hp_json_get(plain, "counters")) !=
              (warning_with(results, "No hardware counters") != NULL));
}

Test(library, lists_and_filters)
{
    cr_assert_str_eq(shell_ok("$BUILD/bench_known --list --filter 'range|^kept'"),
                     "range/10\nrange/40\nrange/100\nkept\n");
    cr_assert_str_eq(shell_ok("$BUILD/bench_known --once --filter plain"), "chatter\n");
}

Test(library, refuses_bad_arguments_by_name)
{
    static const char *const cases[][2] = {
        {"--filter nothing", "no benchmark matches 'nothing'"},
        {"--filter '('", "regular expression"},
        {"--time=soon", "--time must be a time"},
        {"--repetitions 2", "from 6"},
        {"--precision nan", "from 0 to 100"},
        {"--bogus", "unknown option '--bogus'"},
        {"-o no/such/file", "cannot write 'no/such/file'"},
        {"-o page.html", "no format 'html'"},
        {"-o $BUILD/bench_known", "it is a program"},
        {"--vs ./absent", "No such file"},
        {"--vs true", "built with <hotprof/bench.h>"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct outcome outcome = shell("$BUILD/bench_known %s", cases[i][0]);
        cr_assert_neq(outcome.status, 0, "%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
}

Test(library, writes_the_json_of_google_benchmark)
{
    assert_contains(
        shell_ok(
            "$BUILD/bench_known --benchmark_filter=range/[14]0$ --benchmark_out=g.json " QUICK),
        "range/40");
    const cJSON *json = shell_json("cat g.json");
    const cJSON *one = benchmark(json, "range/40"), *median = benchmark(json, "range/40_median");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(json, "benchmarks")), 2 * (6 + 4));
    cr_assert_str_eq(hp_json_text(one, "run_type"), "iteration");
    cr_assert_eq(hp_json_number(one, "per_family_instance_index"), 1);
    cr_assert_str_eq(hp_json_text(median, "aggregate_name"), "median");
    cr_assert_str_eq(hp_json_text(median, "time_unit"), "ns");
    assert_near(hp_json_number(median, "real_time"), 42000, 2000);
}

Test(library, warns_of_an_unoptimised_build_and_of_other_work)
{
    const cJSON *results = shell_json(
        "taskset -pc $(taskset -pc $$ | grep -oP ': \\K\\d+') $$ >/dev/null\n"
        // Short batches fit between the turns of a steady rival, but one that wakes cuts in.
        "python3 -c 'import time\nwhile True:\n time.sleep(0.008); end = time.time() + 0.004\n"
        " while time.time() < end: pass' &\n"
        "chrt --idle 0 $BUILD/bench_unoptimised --json --filter plain --time 1 --precision 0.001\n"
        "kill $!");
    cr_assert(warning_with(results, "plain: compiled without optimisation"));
    cr_assert(warning_with(results, "The machine is noisy"));
    assert_near(median_us(results, "plain"), 52, 2);
}

Test(library, a_main_of_the_users_keeps_its_flags_and_odd_names_stay_text)
{
    assert_contains(shell_ok("$BUILD/bench_own_main --mine " QUICK), "=odd \"name\"\\");
    assert_contains(shell_ok("hotprof bench --csv " QUICK " $BUILD/bench_own_main -- --mine"),
                    "\"'=odd \"\"name\"\"");
    assert_contains(shell("$BUILD/bench_own_main --twice").err, "is defined twice");
}
