// The same kernels under hotprof's harness or, with PEER defined, under Google Benchmark.
#include <vector>

#include "bench/examples/kernels.h"

#ifdef PEER
#include <benchmark/benchmark.h>
#define KERNEL(name)                                                                               \
    static void name(benchmark::State &);                                                          \
    BENCHMARK(name);                                                                               \
    static void name(benchmark::State &state)
#define LOOP for ([[maybe_unused]] auto step : state)
#define KEEP(value) benchmark::DoNotOptimize(value)
#define CLOBBER() benchmark::ClobberMemory()
#else
#include <hotprof/bench.h>
#define KERNEL(name) HP_BENCH(name, bench)
#define LOOP HP_BENCH_LOOP (bench)
#define KEEP(value) HP_BENCH_KEEP(value)
#define CLOBBER() HP_BENCH_CLOBBER()
#endif

// Out of line and aligned, so that both programs time the same instructions in the same places.
#define FIXED __attribute__((noinline, aligned(256))) static

FIXED uint64_t chase(const uint64_t *words, uint64_t at)
{
    return chase_pointers(words, at);
}

FIXED uint64_t branch(uint64_t *seed)
{
    return branch_at_random(seed);
}

FIXED double divide(double value)
{
    return divide_in_chain(value);
}

FIXED uint64_t sum(const uint64_t *words)
{
    return sum_lines(words);
}

KERNEL(pointer_chase)
{
    uint64_t *words = make_cycle(16 << 10), at = 0;
    LOOP KEEP(at = chase(words, at));
    free(words);
}

KERNEL(unpredictable_branch)
{
    uint64_t seed = 1;
    LOOP KEEP(branch(&seed));
}

KERNEL(divider_chain)
{
    double value = 1.1;
    LOOP KEEP(value = divide(value));
}

KERNEL(streaming_sum)
{
    std::vector<uint64_t> words(STEPS * LINE_WORDS, 1);
    LOOP KEEP(sum(words.data()));
}

KERNEL(empty_loop)
{
    LOOP CLOBBER();
}
