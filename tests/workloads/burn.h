// Spends a known amount of this thread's CPU time inside the calling function.
#ifndef HP_TESTS_WORKLOADS_BURN_H
#define HP_TESTS_WORKLOADS_BURN_H

#include <time.h>

// A real frame with exactly its own name.
#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static FRAME __attribute__((unused)) double thread_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

#define BURN(ms)                                                                                   \
    for (double end_ = thread_ms() + (ms); thread_ms() < end_;)                                    \
        for (long turn_ = 0; turn_ < 400000; turn_++)                                              \
    __asm__ volatile("" : "+r"(turn_))

#endif
