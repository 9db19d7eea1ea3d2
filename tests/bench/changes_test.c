#include <math.h>

#include "report/bench/changes.h"
#include "tests/bench/results.h"

static struct hp_bench_result timed(double median, double reach)
{
    return (struct hp_bench_result){.name = "b",
                                    .status = "ok",
                                    .median_ns = median,
                                    .ci_low_ns = median - reach,
                                    .ci_high_ns = median + reach,
                                    .own_mean_ns = NAN};
}

static struct hp_bench_result with_mean(double mean, double reach)
{
    struct hp_bench_result result = timed(100, 1);
    result.own_mean_ns = mean;
    result.own_mean_low_ns = mean - reach;
    result.own_mean_high_ns = mean + reach;
    return result;
}

// A result without a name stands for none.
static struct hp_bench_change change_of(struct hp_bench_result old, struct hp_bench_result new)
{
    const struct hp_bench_results a = {.rows = {&old, .count = old.name != NULL}},
                                  b = {.rows = {&new, .count = new.name != NULL}};
    const struct hp_change_rules rules = {.threshold_pct = 1, .fail_above_pct = 5};
    HP_AUTO_VEC hp_bench_changes changes = hp_bench_changes_find(&a, &b, rules);
    cr_assert_eq(changes.count, 1);
    changes.items[0].old = changes.items[0].new = NULL;
    return changes.items[0];
}

static void expect(struct hp_bench_result old, struct hp_bench_result new, enum hp_verdict verdict,
                   bool fails_above_5)
{
    struct hp_bench_change change = change_of(old, new);
    cr_assert_eq(change.verdict, verdict);
    cr_assert_eq(change.fails_gate, fails_above_5, "verdict %d", verdict);
}

Test(changes, only_a_certain_slowdown_past_the_limit_fails)
{
    expect(timed(100, 1), timed(110, 1), HP_REGRESSED, true);
    expect(timed(100, 1), timed(104, 1), HP_REGRESSED, false);
    expect(timed(100, 9), timed(110, 9), HP_UNCHANGED, false);
    expect(timed(100, 0.01), timed(100.5, 0.01), HP_UNCHANGED, false);
    expect(timed(100, 1), timed(50, 1), HP_IMPROVED, false);
}

Test(changes, a_benchmark_without_a_time_has_no_ratio)
{
    const struct hp_bench_result none = {0}, crashed = {"b", "crashed", .median_ns = NAN};
    expect(timed(100, 1), crashed, HP_BROKEN, true);
    expect(crashed, timed(100, 1), HP_VERDICT_UNKNOWN, false);
    expect(timed(100, 1), none, HP_REMOVED, false);
    expect(none, timed(100, 1), HP_ADDED, false);
}

Test(changes, errors_of_separate_runs_add_in_quadrature)
{
    assert_near(change_of(timed(1000, 3), timed(2000, 8)).ratio.high, 2.01, 1e-4);
}

Test(changes, bursts_count_where_the_means_clearly_show_them)
{
    expect(with_mean(102, 2), with_mean(200, 20), HP_REGRESSED, true);
    expect(with_mean(200, 20), with_mean(102, 2), HP_IMPROVED, false);
    expect(with_mean(102, 2), with_mean(200, 95), HP_UNCHANGED, false);
    expect(with_mean(200, 5), with_mean(215, 5), HP_UNCHANGED, false);
    expect(timed(100, 1), with_mean(200, 20), HP_UNCHANGED, false); // an older run has no such mean
}
