// Benchmarks with a known character. `hotprof doctor --verify` checks that the top-down model of
// this CPU finds it.
#include <hotprof/bench.h>
#include <string.h>

#include "kernels.h"

// Beyond the share of the last-level cache that one core gets.
static const size_t UNCACHED_BYTES = (size_t)256 << 20;

// Backend_Bound.Memory_Bound
HP_BENCH(pointer_chase, bench)
{
    uint64_t *words = make_cycle(UNCACHED_BYTES), at = 0;
    if (!words) {
        hp_bench_fail(bench, "out of memory");
        return;
    }
    HP_BENCH_LOOP (bench) {
        at = chase_pointers(words, at);
        HP_BENCH_KEEP(at);
    }
    hp_bench_set_items(bench, STEPS);
    free(words);
}

// Bad_Speculation.Branch_Mispredicts
HP_BENCH(unpredictable_branch, bench)
{
    uint64_t state = 1;
    HP_BENCH_LOOP (bench)
        HP_BENCH_KEEP(branch_at_random(&state));
    hp_bench_set_items(bench, STEPS);
}

// Backend_Bound.Core_Bound
HP_BENCH(divider_chain, bench)
{
    double value = 1.1;
    HP_BENCH_LOOP (bench) {
        value = divide_in_chain(value);
        HP_BENCH_HIDE(value);
    }
    hp_bench_set_items(bench, STEPS);
}

// Backend_Bound.Memory_Bound
HP_BENCH(streaming_sum, bench)
{
    const size_t stretch = STEPS * LINE_WORDS, count = UNCACHED_BYTES / sizeof(uint64_t);
    uint64_t *words = malloc(UNCACHED_BYTES);
    if (!words) {
        hp_bench_fail(bench, "out of memory");
        return;
    }
    memset(words, 1, UNCACHED_BYTES);
    size_t at = 0;
    HP_BENCH_LOOP (bench) {
        HP_BENCH_KEEP(sum_lines(words + at));
        at = (at + stretch) % count;
    }
    hp_bench_set_bytes(bench, stretch * sizeof(uint64_t));
    free(words);
}
