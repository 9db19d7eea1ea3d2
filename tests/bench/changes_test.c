#include <math.h>

#include "report/bench/changes.h"
#include "tests/bench/results.h"

SCRATCH_SUITE(changes);

// Results of one benchmark, "b".
static const cJSON *timed(double median, double reach)
{
    HP_AUTO_FREE char *text = hp_format("[{\"name\": \"b\", \"status\": \"ok\", \"median_ns\": %g, "
                                        "\"ci_low_ns\": %g, \"ci_high_ns\": %g}]",
                                        median, median - reach, median + reach);
    return parse_json(text);
}

static void expect(const cJSON *old, const cJSON *new, const char *verdict, bool fails_above_5)
{
    HP_AUTO(cJSON) cJSON *data = cJSON_CreateObject();
    const struct hp_change_rules rules = {.threshold_pct = 1, .fail_above_pct = 5};
    cr_assert_eq(hp_bench_changes_add(old, new, rules, data), fails_above_5, "%s", verdict);
    cr_assert_str_eq(hp_json_text(named_in(data, "changes", "b"), "verdict"), verdict);
}

Test(changes, only_a_certain_slowdown_past_the_limit_fails)
{
    expect(timed(100, 1), timed(110, 1), "slower", true);
    expect(timed(100, 1), timed(104, 1), "slower", false);
    expect(timed(100, 9), timed(110, 9), "no_change", false);
    expect(timed(100, 0.01), timed(100.5, 0.01), "no_change", false);
    expect(timed(100, 1), timed(50, 1), "faster", false);
}

Test(changes, a_benchmark_without_a_time_has_no_ratio)
{
    const cJSON *none = parse_json("[]");
    const cJSON *crashed = parse_json("[{\"name\": \"b\", \"status\": \"crashed\"}]");
    expect(timed(100, 1), crashed, "broken", true);
    expect(crashed, timed(100, 1), "not_measured", false);
    expect(timed(100, 1), none, "removed", false);
    expect(none, timed(100, 1), "added", false);
}

Test(changes, errors_of_separate_runs_add_in_quadrature)
{
    HP_AUTO(cJSON) cJSON *data = cJSON_CreateObject();
    hp_bench_changes_add(timed(1000, 3), timed(2000, 8),
                         (struct hp_change_rules){.fail_above_pct = NAN}, data);
    assert_near(hp_json_number(named_in(data, "changes", "b"), "ratio_high"), 2.01, 1e-4);
}
