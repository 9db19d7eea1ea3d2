// periodic HZ: for 0.3 s, each cycle spends its first 30% in `early` and the rest in `late`.
#include <stdlib.h>

#include "tests/workloads/burn.h"

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static FRAME void early(double until)
{
    while (now() < until)
        continue;
}

static FRAME void late(double until)
{
    while (now() < until)
        NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    double period = 1 / strtod(argv[argc - 1], NULL), start = now();
    for (int cycle = 0; cycle * period < 0.3; cycle++) {
        early(start + (cycle + 0.3) * period);
        late(start + (cycle + 1) * period);
    }
}
