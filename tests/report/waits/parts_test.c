// The parts of waits that need no program.
#include "base/clock.h"
#include "profile/moments.h"
#include "sampler/waits/sleepers.h"
#include "sampler/waits/thinning.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

Test(wait_parts, a_stretch_holds_what_overlaps_it_to_within_two_ticks_at_any_coarseness)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t state = seed;
        HP_SCOPED(hp_moments_deinit) struct hp_moments moments = {0};
        struct hp_stretch stretch = {random_below(&state, HP_NS_PER_SECOND),
                                     HP_NS_PER_SECOND + random_below(&state, HP_NS_PER_SECOND)};
        double expected = 0, found = 0, whole = 0, sum = 0;
        for (int64_t start = 0; start < 2 * HP_NS_PER_SECOND;) {
            int64_t length = 1 + random_below(&state, 1 << (12 + random_below(&state, 17)));
            hp_moments_add_wait(&moments, start, random_below(&state, 3), 1, length);
            expected += hp_stretch_overlap_ns(stretch, start, start + length);
            whole += length;
            start += length + random_below(&state, 100000);
        }
        hp_moments_coarsen(&moments, HP_FINEST_TICK_NS << seed % 6);
        HP_EACH (moment, moments.rows) {
            found += moment->weight * hp_moment_share(&moments, moment, stretch);
            sum += moment->weight;
        }
        cr_assert_eq(sum, whole);
        assert_near(found, expected, 2 * 2.0 * moments.tick_ns);
    }
}

Test(wait_parts, sampling_thins_at_once_and_relents_after_a_quiet_window)
{
    struct hp_thinning thinning = {0};
    cr_assert_not(hp_thinning_adapt(&thinning, 150, 10 * HP_NS_PER_MS));
    cr_assert(hp_thinning_adapt(&thinning, 150, 20 * HP_NS_PER_MS));
    cr_assert_eq(thinning.level, HP_SAMPLE_FEW);
    cr_assert(hp_thinning_adapt(&thinning, 200000, 100 * HP_NS_PER_MS));
    cr_assert_eq(thinning.level, HP_SAMPLE_NONE);
    hp_thinning_adapt(&thinning, 150, 200 * HP_NS_PER_MS);
    cr_assert_eq(thinning.level, HP_SAMPLE_FEW);
    hp_thinning_adapt(&thinning, 50, 300 * HP_NS_PER_MS);
    cr_assert_eq(thinning.level, HP_SAMPLE_EACH);
}

Test(wait_parts, only_threads_that_are_blocked_now_are_looked_at_however_many_have_ended)
{
    HP_SCOPED(hp_sleepers_deinit) struct hp_sleepers sleepers = {0};
    hp_sleepers_switch(&sleepers, &(struct hp_switch){5, 1, 1, .out = true});
    hp_sleepers_switch(&sleepers, &(struct hp_switch){5, 1, 2, .out = true, .preempted = true});
    for (uint32_t tid = 3; tid < 50000; tid++) {
        hp_sleepers_switch(&sleepers, &(struct hp_switch){6, 1, tid, .out = true});
        hp_sleepers_switch(&sleepers, &(struct hp_switch){7, 1, tid, .out = false});
    }
    hp_sleepers_switch(&sleepers,
                       &(struct hp_switch){6, 1, 49999, .out = true}); // from another CPU
    cr_assert_lt(sleepers.threads.count, 5000);
    struct hp_sleeper *next = hp_sleepers_next(&sleepers, 10, 0);
    cr_assert(next && next->call.tid == 1);
    next->due_ns = UINT64_MAX;
    cr_assert_null(hp_sleepers_next(&sleepers, 10, 1));
}
