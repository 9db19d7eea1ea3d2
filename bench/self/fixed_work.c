// `fixed_work PCT`: three functions that do a fixed amount of work, the second PCT% of the others'.
// Unlike a loop that watches the clock, it takes longer when the machine is slow.
#include <stdlib.h>

enum {
    ROUNDS = 20,
    TURNS = 4000000
};

#define WORK(name)                                                                                 \
    static __attribute__((noinline)) void name(long turns)                                         \
    {                                                                                              \
        for (unsigned long state = __LINE__; turns--;) {                                           \
            state = state * 6364136223846793005UL + __LINE__;                                      \
            __asm__ volatile("" : "+r"(state));                                                    \
        }                                                                                          \
    }

WORK(parse)
WORK(solve)
WORK(print)

int main(int argc, char **argv)
{
    long pct = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    for (int round = 0; round < ROUNDS; round++) {
        parse(TURNS);
        solve(TURNS / 100 * pct);
        print(TURNS);
    }
    return 0;
}
