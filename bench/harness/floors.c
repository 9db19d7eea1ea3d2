#include "bench/harness/floors.h"

#include <math.h>

#include "base/clock.h"

void hp_session_lower_floors(struct hp_session *session)
{
    enum {
        TRIES = 20,
        ITERATIONS = 20000,
        CLOCK_READS = 50
    };
    for (int try = 0; try < TRIES; try++) {
        uint64_t left = ITERATIONS;
        int64_t began_ns = hp_now_ns();
        __asm__ volatile(".p2align 5\n1: sub $1, %0\njnz 1b" : "+r"(left) : : "cc", "memory");
        int64_t looped_ns = hp_now_ns(), ended_ns = 0;
        for (int i = 0; i < CLOCK_READS; i++)
            ended_ns = hp_now_ns();
        session->empty_loop_ns =
            fmin(session->empty_loop_ns, (double)(looped_ns - began_ns) / ITERATIONS);
        session->clock_read_ns =
            fmin(session->clock_read_ns, (double)(ended_ns - looped_ns) / CLOCK_READS);
    }
}

bool hp_series_is_at_floor(const struct hp_series *series, const struct hp_session *session)
{
    return series->fastest_ns < 1.3 * session->empty_loop_ns;
}

bool hp_series_seems_empty(const struct hp_series *series, const struct hp_session *session)
{
    return !series->has_body && hp_series_is_at_floor(series, session);
}
