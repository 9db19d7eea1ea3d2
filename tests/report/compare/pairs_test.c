// Comparing two commands, and the gate.
#include <math.h>

#include "base/json.h"
#include "base/paired.h"
#include "base/stats.h"
#include "profile/compare.h"
#include "tests/support/random.h"
#include "tests/support/report.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(pairs);

#define LOOP(count) "i=0; while [ $i -lt " #count " ]; do i=$((i + 1)); done"

// Near enough to a normal deviate.
static double noise(uint64_t *state)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_below(state, 1 << 20) / (double)(1 << 20);
    return sum;
}

Test(pairs, intervals_cover_the_truth_although_the_data_decide_when_to_stop)
{
    enum {
        TRIALS = 1000,
        MOST = 200
    };
    int missed = 0, stopped_early = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t state = seed;
        double a[MOST], b[MOST], own = 0.004 * (1 + seed % 5);
        size_t count = 0;
        struct hp_estimate ratio = {0};
        while (count < MOST &&
               (count % 2 || !hp_is_precise(count, ratio.high - ratio.value, 0.01))) {
            double common = 1 + 0.1 * noise(&state);
            a[count] = common * (1 + own * noise(&state));
            b[count++] = 1.04 * common * (1 + own * noise(&state));
            ratio = hp_paired_ratio(a, b, count, HP_COMPARISON_ALPHA);
        }
        stopped_early += count < MOST;
        missed += ratio.low > 1.04 || ratio.high < 1.04;
    }
    cr_assert_eq(stopped_early, TRIALS);
    cr_assert(missed > 5 && missed < 45, "%d of %d", missed, TRIALS);
}

Test(pairs, both_runs_are_stored_and_keep_their_pairing)
{
    const cJSON *first = shell_json("hotprof compare --json --together --max-time 2s --run-a '%s' "
                                    "--run-b '%s'",
                                    LOOP(20000), LOOP(60000));
    cr_assert_str_eq(hp_json_text(first, "verdict"), "regressed");
    cr_assert_str_eq(hp_json_text(first, "pairing"), "together");
    cr_assert(isnan(hp_json_number(hp_json_get(first, "wall_seconds"), "a")));
    assert_contains(warning_with(first, "at once"), "shared caches");
    const cJSON *again =
        shell_json("hotprof compare --json --label-a pair_side=a --label-b pair_side=b");
    cr_assert(cJSON_Compare(hp_json_get(first, "total"), hp_json_get(again, "total"), true));
}

Test(pairs, each_run_is_prepared_and_fed_and_their_order_is_balanced)
{
    write_file("input", "x");
    struct outcome outcome =
        shell("hotprof compare --precision 0.01 --max-time 1ms --input input --prepare 'printf p "
              ">>log' --run-a 'tr x a >>log; echo 123$((1))' --run-b 'tr x b >>log; echo other'");
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    const char *log = shell_ok("cat log");
    cr_assert_eq(strlen(log), 4 * 4, "%s", log);
    cr_assert(!strncmp(log, "papbpapbpbpa", 12) || !strncmp(log, "papbpbpapapb", 12), "%s", log);
    assert_contains(outcome.out, "standard output differs");
    assert_contains(outcome.out, "--together");
    assert_lacks(outcome.err, "1231");
}

Test(pairs, a_program_that_fails_is_no_gain)
{
    struct outcome outcome =
        shell("hotprof compare --json --fail-above 5 --run-a '%s' --run-b 'exit 3'", LOOP(20000));
    cr_assert_eq(outcome.status, 1);
    cr_assert_str_eq(hp_json_text(parse_json(outcome.out), "verdict"), "broken");
    assert_contains(outcome.out, "A ended with status 0, and B with 3.");
    assert_contains(outcome.out, "Failed: the program failed in B.");
    assert_contains(shell("hotprof compare --run-a true --run-b ./nonesuch").err,
                    "could not find a program of B");
    assert_contains(shell("hotprof compare --run-a true").err, "--run-b");
    assert_contains(shell("hotprof compare --run-a true --run-b true --prepare false").err,
                    "--prepare");
}

Test(pairs, the_gate_watches_the_figures_that_it_is_given)
{
    write_file("grow.c", "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                         "void dawdle(int ms) { usleep(1000 * ms); }\n"
                         "int main(int n, char **words) { size_t size = atol(words[1]) << 20;\n"
                         "memset(malloc(size), 1, size); dawdle(atoi(words[2])); }\n");
    shell_ok("gcc -g -fno-builtin grow.c -o grow && hotprof compare --max-time 3.5s "
             "--run-a './grow 40 1' --run-b './grow 60 400'");
    const char *compare = "hotprof compare --label-a pair_side=a --label-b pair_side=b";
    struct outcome outcome = shell("%s --fail-above 100", compare);
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.out, "Failed: wall time grew");
    assert_contains(strstr(outcome.out, "waiting in"), "dawdle");
    cr_assert_eq(shell("%s --fail-above 100 --gate memory", compare).status, 0);
    outcome = shell("%s --fail-above 30 --gate ' Memory' --format markdown", compare);
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.out, "| peak memory | 4");
    assert_contains(outcome.out, "- Failed: peak memory grew");
    cr_assert_eq(shell("%s --fail-above 5 --gate disk", compare).status, 2);
}

Test(pairs, markdown_keeps_a_command_as_text)
{
    assert_contains(shell_ok("hotprof compare --format markdown --max-time 1ms --run-a true "
                             "--run-b 'echo \"<b>_x_\" | true'"),
                    "B: echo \"\\<b\\>\\_x\\_\" \\| true");
}

Test(pairs, warm_ups_run_and_are_not_kept)
{
    const cJSON *report = shell_json(
        "hotprof --json -o - --warmup 2 --repeat 3 sh -c 'printf x >>log; %s'", LOOP(9000));
    cr_assert_str_eq(shell_ok("cat log"), "xxxxx");
    cr_assert_eq(hp_json_number(hp_json_get(report, "repeats"), "count"), 3);
    cr_assert_eq(cJSON_GetArraySize(
                     hp_json_get(shell_json("hotprof report --json --by thread"), "by_thread")),
                 1);
}
