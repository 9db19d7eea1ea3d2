#include "bench/harness/floors.h"
#include "tests/bench/results.h"

Test(floors, a_slow_start_does_not_make_real_work_seem_empty)
{
    struct hp_session session = {.empty_loop_ns = 100, .clock_read_ns = 0.001};
    const struct hp_series series = {.fastest_ns = 100};
    cr_assert(hp_series_seems_empty(&series, &session));
    hp_session_lower_floors(&session);
    cr_assert(!hp_series_seems_empty(&series, &session));
    cr_assert_eq(session.clock_read_ns, 0.001);
}
