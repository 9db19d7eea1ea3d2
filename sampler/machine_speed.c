#include "sampler/machine_speed.h"

#include "base/clock.h"

enum {
    ROUNDS = 1000000,
    TABLE_WORDS = 2048,
};

// Several chains at once, with loads and stores, so that a busy sibling of the core shows.
double hp_time_reference_work(void)
{
    volatile uint64_t table[TABLE_WORDS] = {0};
    int64_t began_ns = hp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint64_t i = 0, state = 1; i < ROUNDS; i++) {
        state = state * 0x9e3779b97f4a7c15 + i;
        table[i % TABLE_WORDS] = table[(state >> 32) % TABLE_WORDS] + (state ^ state >> 7);
    }
    return (hp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) / 1e9;
}
