// Comparisons of generated runs, whose true times are known.
#include <math.h>

#include "profile/compare.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

enum {
    FUNCTIONS = 3,
    PERIOD_NS = 1000000
};

static const char *const names[FUNCTIONS] = {"parse", "solve", "print"};

static double gaussian(uint64_t *state)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += random_below(state, 1000) / 999.0;
    return sum;
}

// Each function's time varies by `noise` on its own, and by as much again with the whole run.
static struct hp_run *generate_one(uint64_t *state, const char *binary, const double *ms,
                                   double noise)
{
    struct hp_run *run = hp_run_create("record", binary, binary);
    struct hp_profile *profile = run->profile = hp_profile_create();
    hp_profile_add_event(profile, "cpu-clock");
    profile->events.items[0].seconds_per_weight = 1e-9;
    const char *path = hp_intern(&profile->strings, binary),
               *none = hp_intern(&profile->strings, "");
    HP_PUSH(profile->modules, {.name = path, .path = path, .build_id = path});
    HP_PUSH(profile->threads, {1, 1, path, .process_name = path});
    double drift = 1 + noise * gaussian(state);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        HP_PUSH(
            profile->frames,
            {none, 0, hp_profile_add_function(profile, (struct hp_function){.name = names[i]})});
        HP_PUSH(profile->locations, {0, i, i, .frame_count = 1});
        uint64_t count = lround(ms[i] * drift * (1 + noise * gaussian(state)));
        hp_profile_add_sample(
            profile, (struct hp_sample){0, 0, hp_profile_add_stack(profile, HP_STACK_COMPLETE, i),
                                        count, .weight = count * PERIOD_NS});
        run->wall_seconds += count / 1e3;
    }
    run->cpu_seconds = run->wall_seconds;
    return run;
}

static struct hp_run *generate(uint64_t *state, const char *binary, const double *ms, double noise,
                               int repeats)
{
    struct hp_run *run = generate_one(state, binary, ms, noise);
    while (--repeats) {
        HP_AUTO(hp_run) struct hp_run *next = generate_one(state, binary, ms, noise);
        hp_run_add_repeat(run, next);
    }
    return run;
}

static void compare(const struct hp_run *a, const struct hp_run *b, struct hp_run_comparison *out)
{
    HP_SCOPED(hp_selection_deinit) struct hp_selection of_a = hp_select(a, (struct hp_choice){0});
    HP_SCOPED(hp_selection_deinit) struct hp_selection of_b = hp_select(b, (struct hp_choice){0});
    assert_ok(hp_runs_compare(&of_a, &of_b, 1, out));
}

Test(statistics, a_change_that_the_machines_own_speed_explains_is_none)
{
    static const double slowdowns[] = {1.2, 1, 0.8}; // of the reference work, during B
    double before[FUNCTIONS], after[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++)
        after[i] = 1.2 * (before[i] = 1000);
    for (size_t i = 0; i < HP_COUNT(slowdowns); i++) {
        uint64_t state = 1;
        HP_AUTO(hp_run)
        struct hp_run *a = generate(&state, "old", before, 0.002, 5),
                      *b = generate(&state, "new", after, 0.002, 5);
        for (size_t repeat = 0; repeat < 5; repeat++)
            b->repeats.items[repeat].reference_seconds =
                slowdowns[i] * (a->repeats.items[repeat].reference_seconds = 0.002);
        HP_SCOPED(hp_run_comparison_deinit) struct hp_run_comparison result = {0};
        compare(a, b, &result);
        cr_assert_eq(result.drift_explains, i == 0);
        cr_assert_eq(result.total.verdict, i ? HP_REGRESSED : HP_UNCHANGED);
        cr_assert_eq(result.wall.verdict, result.total.verdict);
    }
}

static int changed_functions(const struct hp_run_comparison *comparison)
{
    int changed = 0;
    HP_EACH (function, comparison->functions)
        changed += function->self.verdict != HP_UNCHANGED;
    return changed;
}

static const double before[FUNCTIONS] = {400, 400, 400}, after[FUNCTIONS] = {400, 280, 400};

Test(statistics, only_the_faster_function_is_named_though_all_shares_moved)
{
    for (int repeats = 1; repeats <= 5; repeats += 2) {
        uint64_t state = repeats;
        HP_AUTO(hp_run)
        struct hp_run *a = generate(&state, "old", before, 0.01, repeats),
                      *b = generate(&state, "new", after, 0.01, repeats);
        HP_SCOPED(hp_run_comparison_deinit) struct hp_run_comparison comparison = {0};
        compare(a, b, &comparison);
        cr_assert_eq(changed_functions(&comparison), 1);
        const struct hp_function_change *first = comparison.functions.items;
        cr_assert(hp_equal(first->name, "solve") && first->self.verdict == HP_IMPROVED);
        assert_near(first->self.b - first->self.a, -0.12, first->self.margin);
        assert_near(comparison.total.a, 1.2, 0.04);
        cr_assert_eq(isnan(comparison.wall.margin) != 0, repeats == 1);
    }
}

Test(statistics, noise_between_repeats_is_seldom_a_change)
{
    int alarms = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t state = seed;
        HP_AUTO(hp_run)
        struct hp_run *a = generate(&state, "app", before, 0.1, 5),
                      *b = generate(&state, "app", before, 0.1, 5);
        HP_SCOPED(hp_run_comparison_deinit) struct hp_run_comparison comparison = {0};
        compare(a, b, &comparison);
        alarms += comparison.total.verdict != HP_UNCHANGED || changed_functions(&comparison);
    }
    cr_assert_leq(alarms, 20);
}

Test(statistics, repeats_share_their_stacks_and_give_mean_seconds)
{
    uint64_t state = 1;
    HP_AUTO(hp_run) struct hp_run *run = generate(&state, "app", before, 0, 4);
    cr_assert_eq(run->profile->stacks.count, HP_STACK_ROOTS + FUNCTIONS);
    assert_near(run->cpu_seconds, 1.2, 1e-9);
    assert_near(4 * 1200e6 * run->profile->events.items[0].seconds_per_weight, 1.2, 1e-9);
}

Test(statistics, two_noisy_repeats_still_show_a_fivefold_gain)
{
    static const double fifth[FUNCTIONS] = {80, 80, 80};
    int found = 0;
    for (uint64_t seed = 0; seed < 50; seed++) {
        uint64_t state = seed;
        HP_AUTO(hp_run)
        struct hp_run *a = generate(&state, "old", before, 0.07, 2),
                      *b = generate(&state, "new", fifth, 0.07, 2);
        HP_SCOPED(hp_run_comparison_deinit) struct hp_run_comparison comparison = {0};
        compare(a, b, &comparison);
        found += comparison.total.verdict == HP_IMPROVED;
    }
    cr_assert_geq(found, 45);
}
