// `hotprof bench`, and what other commands make of its runs.
#include "tests/bench/results.h"

SCRATCH_SUITE(command);

Test(command, a_benchmark_that_goes_wrong_is_named_and_the_others_are_kept)
{
    static const char *const cases[][3] = {
        {"crashes", "crashed", "SIGSEGV"},     {"hangs", "timed_out", "--timeout"},
        {"exits", "crashed", "status 0"},      {"breaks", "failed", "early"},
        {"loopless", "failed", "without"},     {"loops_twice", "failed", "more than one"},
        {"fails", "failed", "wrong \033[31m"}, {"skips", "skipped", "AVX-1024"},
    };
    struct outcome outcome = shell("hotprof bench $BUILD/bench_faulty --timeout 2 " QUICK);
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.out, "crashes crashed");
    assert_lacks(outcome.out, "\033");
    const cJSON *stored = shell_json(
        "hotprof report --json $(hotprof list --json | grep -oP 'run_id\":\\s*\"\\K[^\"]+')");
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        const cJSON *row = benchmark(stored, cases[i][0]);
        cr_assert_str_eq(hp_json_text(row, "status"), cases[i][1]);
        assert_contains(hp_json_text(row, "reason"), cases[i][2]);
        cr_assert(cJSON_IsNull(hp_json_get(row, "median_ns")));
    }
    cr_assert(median_us(stored, "first") > 0 && median_us(stored, "last") > 0);
}

static const char *store(const char *program)
{
    return hp_json_text(
        shell_json("hotprof bench $BUILD/%s --filter plain -L side=%s --json " QUICK, program,
                   program),
        "run_id");
}

Test(command, stored_runs_are_labelled_and_compared)
{
    const char *old = store("bench_known"), *new = store("bench_slower");
    assert_contains(shell_ok("hotprof list -L side=bench_slower --json"), new);
    assert_contains(shell_ok("hotprof report %s --csv", new), "\nplain,ok,");
    const cJSON *change =
        named_in(shell_json("hotprof compare %s %s --json", old, new), "changes", "plain");
    assert_near(hp_json_number(change, "ratio"), 1.2, 0.05);
    cr_assert_eq(shell("hotprof compare %s %s --fail-above 10", old, new).status, 1);
    shell_ok("hotprof compare %s %s --fail-above 30", old, new);
    assert_contains(shell_ok("hotprof compare %s %s --fail-above 10", new, old), "faster");
}

Test(command, vs_gives_each_ratio_and_stores_both_builds)
{
    struct outcome outcome = shell("hotprof bench --vs $BUILD/bench_known $BUILD/bench_slower "
                                   "--filter 'plain|range/40|discarded' --fail-above 10 --json "
                                   "--repetitions 10");
    cr_assert_eq(outcome.status, 1, "%s", outcome.err);
    const cJSON *results = parse_json(outcome.out), *plain = named_in(results, "changes", "plain");
    cr_assert_str_eq(hp_json_text(plain, "verdict"), "slower");
    assert_near(hp_json_number(plain, "ratio"), 1.2, 0.02);
    cr_assert_str_eq(hp_json_text(named_in(results, "changes", "range/40"), "verdict"),
                     "no_change");
    cr_assert_str_eq(hp_json_text(named_in(results, "changes", "discarded"), "verdict"),
                     "not_measured");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(results, "failed")), 1);

    const cJSON *again = shell_json("hotprof compare %s last --json",
                                    hp_json_text(hp_json_get(results, "baseline"), "run_id"));
    cr_assert(cJSON_Compare(named_in(again, "changes", "plain"), plain, true));
}

Test(command, rare_waits_fail_the_gate_interleaved_or_apart)
{
    const char *commands[] = {
        "hotprof bench --vs $BUILD/bench_steady $BUILD/bench_flushing --repetitions 12",
        "for build in steady flushing; do hotprof bench -L build=$build --repetitions 12 "
        "$BUILD/bench_$build >&2; done; hotprof compare --label-a build=steady --label-b "
        "build=flushing"};
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        struct outcome outcome = shell("%s --fail-above 20 --json", commands[i]);
        cr_assert_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
        cr_assert(hp_json_bool(named_in(parse_json(outcome.out), "changes", "put"), "by_mean"));
    }
}

Test(command, vs_does_not_time_the_refilling_of_caches)
{
    const cJSON *results = shell_json("hotprof bench --vs $BUILD/bench_known $BUILD/bench_known "
                                      "--filter evicted --json --repetitions 12");
    cr_assert_lt(median_us(results, "evicted"), 60);
}

Test(command, vs_notes_what_only_one_build_has)
{
    const cJSON *results = shell_json("hotprof bench --vs $BUILD/bench_faulty $BUILD/bench_known "
                                      "--filter 'plain|first' --json " QUICK);
    cr_assert_str_eq(hp_json_text(named_in(results, "changes", "plain"), "verdict"), "added");
    cr_assert_str_eq(hp_json_text(named_in(results, "changes", "first"), "verdict"), "removed");
}

Test(command, the_profile_leaves_out_set_up_and_pauses)
{
    const cJSON *results = shell_json("hotprof bench $BUILD/bench_known --profile -F 4999 --json "
                                      "--filter 'long_setup|pausing' " QUICK);
    HP_EACH_JSON (row, hp_json_get(results, "benchmarks")) {
        const cJSON *profile = hp_json_get(row, "profile");
        cr_assert_gt(hp_json_number(profile, "samples"), 20);
        cr_assert_lt(total_pct(profile, "prepare"), 2);
        cr_assert_gt(total_pct(profile, "work") + hp_json_number(profile, "unsampled_pct"), 95);
    }
    const cJSON *report = shell_json("hotprof report --thread pausing --json");
    cr_assert_eq(hp_json_number(report, "samples"),
                 hp_json_number(hp_json_get(benchmark(results, "pausing"), "profile"), "samples"));
    cr_assert_lt(total_pct(report, "prepare"), 2);
}

Test(command, an_interruption_keeps_what_was_measured)
{
    // The program's third line of chatter shows that two repetitions are complete.
    struct outcome outcome =
        shell("set -m; touch log\n"
              "hotprof bench $BUILD/bench_known --filter plain --repetitions 9999 --json 2>log &\n"
              "until (($(grep -c chatter log) > 2)); do sleep 0.05; done; kill -INT $!; wait $!");
    cr_assert_eq(outcome.status, 1);
    const cJSON *results = parse_json(outcome.out);
    cr_assert(warning_with(results, "interrupted"));
    cr_assert_gt(median_us(results, "plain"), 49);
}

Test(command, says_why_a_program_gave_no_results)
{
    static const char *const cases[][2] = {
        {"./absent", "No such file"},
        {"true", "build it with <hotprof/bench.h>"},
        {"--timeout 0.2 ./sleeper", "started no benchmarks within 0.2 s"},
        {"$BUILD/bench_known --filter nothing", "no benchmark matches"},
        {"$BUILD/bench_known --fail-above 5", "nothing to compare with"},
    };
    shell_ok("printf '#!/bin/sh\\nsleep 100' >sleeper && chmod +x sleeper");
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct outcome outcome = shell("hotprof bench %s", cases[i][0]);
        cr_assert(outcome.status == 1 || outcome.status == 2, "%s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
    }
    cr_assert_str_eq(shell_ok("hotprof bench --list $BUILD/bench_known --filter ^pl"), "plain\n");
}
