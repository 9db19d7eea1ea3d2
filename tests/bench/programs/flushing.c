// With FLUSHES, one iteration in eight waits much longer than the others together. The median
// misses that.
#include <hotprof/bench.h>
#include <unistd.h>

HP_BENCH(put, bench)
{
    int count = 0;
    HP_BENCH_LOOP (bench)
        usleep(FLUSHES && ++count % 8 == 0 ? 30000 : 1000);
}
