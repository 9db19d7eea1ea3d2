// A benchmark whose work is set when it is compiled: 1.05 times the ROUNDS is 5% slower.
#include <hotprof/bench.h>

#include "bench/examples/kernels.h"

HP_BENCH(generate, bench)
{
    uint64_t state = 1;
    HP_BENCH_LOOP (bench) {
        for (int round = 0; round < ROUNDS; round++)
            xorshift(&state);
        HP_BENCH_KEEP(state);
    }
}
