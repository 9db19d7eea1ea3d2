// What `hotprof doctor --verify` samples. Its functions are exported, so that they keep their names
// when it is stripped.
//
//     hotprof-probe callers    three leaves of some 50 ns, each with one caller
//     hotprof-probe kinds      functions of some 50 µs, each with another bottleneck
#include <string.h>
#include <time.h>

#include "kernels.h"

#define NAMED __attribute__((noinline, visibility("default")))
#define KEEP(value) __asm__ __volatile__("" : "+r"(value))

#define LEAF(name, factor)                                                                         \
    NAMED uint64_t name(uint64_t value)                                                            \
    {                                                                                              \
        for (int step = 0; step < 40; step++) {                                                    \
            value *= (factor);                                                                     \
            KEEP(value);                                                                           \
        }                                                                                          \
        return value;                                                                              \
    }                                                                                              \
    NAMED uint64_t name##_caller(uint64_t value)                                                   \
    {                                                                                              \
        value = name(value);                                                                       \
        KEEP(value);                                                                               \
        return value;                                                                              \
    }

LEAF(leaf_a, 1000003)
LEAF(leaf_b, 1000033)
LEAF(leaf_c, 1000037)

NAMED uint64_t waits_for_memory(const uint64_t *words, uint64_t at)
{
    for (int step = 0; step < STEPS; step++)
        at = words[at];
    return at;
}

NAMED uint64_t mispredicts(uint64_t state)
{
    for (int step = 0; step < 8 * STEPS; step++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        if (state >> 63)
            __asm__ __volatile__("nop"); // so that it stays a branch
    }
    return state;
}

static int is_before(double cpu_seconds)
{
    return (double)clock() / CLOCKS_PER_SEC < cpu_seconds;
}

int main(int argc, char **argv)
{
    uint64_t value = 1, at = 0;
    if (argc == 2 && strcmp(argv[1], "callers") == 0) {
        while (is_before(0.3))
            for (int i = 0; i < 10000; i++)
                value = leaf_c_caller(leaf_b_caller(leaf_a_caller(value)));
        return 0;
    }
    uint64_t *words = argc == 2 && strcmp(argv[1], "kinds") == 0 ? make_cycle(32 << 20) : NULL;
    if (!words)
        return 2;
    while (is_before(1.2)) {
        for (int i = 0; i < 100; i++) {
            at = waits_for_memory(words, at);
            value = mispredicts(value);
            KEEP(at);
        }
    }
    free(words);
    return 0;
}
