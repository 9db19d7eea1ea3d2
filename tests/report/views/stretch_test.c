// Parts of a run, chosen by time.
#include "base/clock.h"
#include "base/text.h"
#include "profile/moments.h"
#include "profile/utilisation.h"
#include "tests/support/random.h"
#include "tests/support/report.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(stretch);

// The program's phases end at 0.3, 0.7, 0.9 (asleep), 1.2 and 1.5 s.
static const struct {
    const char *flags, *function;
} phases[] = {{"--from 0.05 --to 0.25", "load"},
              {"--from 400ms --to 650ms", "serve"},
              {"--from 1 --to 1.15", "serve"},
              {"--from 1.3", "flush"}};

static void build_phases(void)
{
    require_reference();
    shell_ok("cc -O2 -g -pthread \"$REFERENCE/waits/waits.c\" -o waits");
}

static void check_phases(void)
{
    static const char *const functions[] = {"load", "serve", "flush"};
    for (size_t i = 0; i < HP_COUNT(phases); i++) {
        const cJSON *report = shell_json("hotprof report --json %s", phases[i].flags);
        const char *folded = shell_ok("hotprof report --format folded %s", phases[i].flags);
        for (size_t j = 0; j < HP_COUNT(functions); j++) {
            bool is_own = hp_equal(functions[j], phases[i].function);
            assert_near(total_pct(report, functions[j]), 100 * is_own, is_own ? 10 : 0);
            // The kernel has functions such as flush_end_io.
            HP_AUTO_FREE char *caller = hp_format(";%s;", functions[j]),
                              *leaf = hp_format(";%s ", functions[j]);
            cr_assert_eq(strstr(folded, caller) || strstr(folded, leaf), is_own, "%s", folded);
        }
    }
    cr_assert_eq(
        hp_json_number(shell_json("hotprof report --json --from 0.8 --to 0.88"), "samples"), 0);
}

Test(stretch, each_phase_shows_only_its_own_function)
{
    build_phases();
    shell_ok("hotprof ./waits phases");
    check_phases();
    assert_contains(shell_ok("hotprof annotate -f load --to 0.25"), "waits.c");
    assert_contains(shell("hotprof annotate -f load --from 1.3").err, "load");

    const cJSON *asleep =
        hp_json_get(shell_json("hotprof threads --json --from 0.8 --to 0.88"), "result");
    assert_near(hp_json_number(hp_json_get(asleep, "threads")->child, "blockedSeconds"), 0.08,
                1e-3);
    const char *compared =
        shell_ok("hotprof ./waits phases && hotprof compare "
                 "$(hotprof list --csv | sed 1d | cut -d, -f1) --from 1.3 --json");
    assert_contains(compared, "flush");
    assert_lacks(compared, "serve");
}

Test(stretch, an_imported_recording_has_times_too)
{
    require_tool("perf");
    build_phases();
    shell_ok("perf record -q -F 999 -e cpu-clock ./waits phases && hotprof import perf.data");
    check_phases();
}

Test(stretch, parts_add_up_to_the_whole)
{
    build_workload("halves.c", "");
    double whole = hp_json_number(shell_json("hotprof --json -o - ./app 100"), "samples");
    cr_assert_eq(hp_json_number(shell_json("hotprof report --json --to 33ms"), "samples") +
                     hp_json_number(shell_json("hotprof report --json --from 33ms"), "samples"),
                 whole);
    assert_contains(shell_ok("hotprof report --from 10ms --to 50ms"),
                    " --from 0.01 --to 0.05 --function ");
    cr_assert_neq(shell("hotprof report --from 50ms --to 20ms").status, 0);
    cr_assert_neq(shell("hotprof report --from 1h").status, 0);
}

Test(stretch, ticks_lengthen_within_the_budget_and_totals_stay_whole)
{
    enum {
        ROWS = 100,
        ADDED = 10 * HP_SPARE_MOMENTS
    };
    HP_SCOPED(hp_moments_deinit) struct hp_moments moments = {0};
    uint64_t state = 3, weights[ROWS] = {0}, count = 0;
    for (int64_t i = 0; i < ADDED; i++) {
        uint64_t row = random_below(&state, ROWS), weight = random_below(&state, 1000);
        hp_moments_add(&moments, i * HP_NS_PER_MS, row, 1, weight);
        weights[row] += weight;
    }
    cr_assert_leq(moments.rows.count, ROWS + HP_SPARE_MOMENTS);
    HP_EACH (moment, moments.rows) {
        weights[moment->sample] -= moment->weight;
        count += moment->count;
    }
    cr_assert_eq(count, ADDED);
    for (size_t i = 0; i < ROWS; i++)
        cr_assert_eq(weights[i], 0);
    int64_t last_ns = moments.rows.items[moments.rows.count - 1].tick * moments.tick_ns;
    assert_near(last_ns, (double)ADDED * HP_NS_PER_MS, moments.tick_ns);
}

Test(stretch, spans_lengthen_within_the_budget_and_totals_stay_whole)
{
    const int64_t turns = 10 * HP_SPARE_SPANS, ms = HP_NS_PER_MS;
    HP_AUTO(hp_utilisation) struct hp_utilisation *whole = HP_NEW(struct hp_utilisation);
    HP_PUSH(whole->threads, {.tid = 1, .process = HP_NO_PROCESS});
    for (int64_t i = 0; i < turns; i++) {
        hp_utilisation_add(whole, whole->threads.items,
                           (struct hp_span){4 * i * ms, ms, .run_ns = ms, .slices = 1});
        hp_utilisation_add(whole, whole->threads.items,
                           (struct hp_span){(4 * i + 1) * ms, 3 * ms, .blocked_ns = 3 * ms});
    }
    whole->window_ns = whole->recorded_ns = 4 * turns * ms;
    hp_utilisation_finish(whole, 0, whole->window_ns);
    cr_assert_leq(whole->threads.items->spans.count, 1 + HP_SPARE_SPANS);
    cr_assert_eq(whole->threads.items->run_ns, turns * ms);
    HP_AUTO(hp_utilisation)
    struct hp_utilisation *half =
        hp_utilisation_within(whole, (struct hp_stretch){2 * turns * ms, 0});
    assert_near(half->threads.items->run_ns, 0.5 * turns * ms, ms);
    assert_near(half->threads.items->blocked_ns, 1.5 * turns * ms, ms);
}
