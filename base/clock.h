// Clocks in nanoseconds.
#ifndef HP_BASE_CLOCK_H
#define HP_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define HP_NS_PER_SECOND 1000000000LL
#define HP_NS_PER_MS 1000000LL

static inline int64_t hp_timespec_ns(struct timespec time)
{
    return time.tv_sec * HP_NS_PER_SECOND + time.tv_nsec;
}

static inline int64_t hp_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return hp_timespec_ns(now);
}

static inline int64_t hp_now_ns(void)
{
    return hp_clock_ns(CLOCK_MONOTONIC);
}

#endif
