// Benchmarks whose times are known, because they spin on the clock.
#include <hotprof/bench.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#ifndef SPIN_US
#define SPIN_US 50
#endif

static inline __attribute__((always_inline)) void spin_us(int64_t micros)
{
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < micros * 1000);
}

static __attribute__((noinline)) void prepare(int64_t micros)
{
    spin_us(micros);
    __asm__ volatile("nop"); // so that it is not merged with work()
}

static __attribute__((noinline)) void work(int64_t micros)
{
    spin_us(micros);
}

HP_BENCH(plain, bench)
{
    puts("chatter");
    HP_BENCH_LOOP (bench)
        work(SPIN_US);
    hp_bench_set_items(bench, 5);
    hp_bench_set_bytes(bench, 1000);
}

HP_BENCH_RANGE(range, bench, 10, 100, 4)
{
    HP_BENCH_LOOP (bench)
        work(hp_bench_argument(bench));
}

HP_BENCH(long_setup, bench)
{
    prepare(30000);
    HP_BENCH_LOOP (bench)
        work(50);
}

HP_BENCH(pausing, bench)
{
    HP_BENCH_LOOP (bench) {
        hp_bench_pause(bench);
        prepare(50);
        hp_bench_resume(bench);
        work(50);
    }
}

HP_BENCH(rare_pause, bench)
{
    HP_BENCH_LOOP (bench) {
        work(500);
        hp_bench_pause(bench);
        prepare(500);
        hp_bench_resume(bench);
    }
}

HP_BENCH(lazy, bench)
{
    int64_t first_us = 20000;
    HP_BENCH_LOOP (bench) {
        work(first_us + 5);
        first_us = 0;
    }
}

// Behaves as if its data left the cache whenever it waited.
HP_BENCH(evicted, bench)
{
    struct rusage usage;
    long waits = 0, cold = 0;
    HP_BENCH_LOOP (bench) {
        getrusage(RUSAGE_SELF, &usage);
        cold = usage.ru_nvcsw != waits ? 10 : cold - 1;
        waits = usage.ru_nvcsw;
        work(cold > 0 ? 200 : 40);
    }
}

HP_BENCH(faulting, bench)
{
    HP_BENCH_LOOP (bench) {
        char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *page = 1;
        munmap(page, 4096);
    }
}

HP_BENCH(discarded, bench)
{
    uint64_t unused = 1;
    HP_BENCH_LOOP (bench)
        unused *= unused + 3;
}

HP_BENCH(one_instruction, bench)
{
    uint64_t value = 1;
    HP_BENCH_LOOP (bench) {
        value ^= 5;
        HP_BENCH_HIDE(value);
    }
    HP_BENCH_KEEP(value);
}

HP_BENCH(kept, bench)
{
    HP_BENCH_LOOP (bench) {
        double value = 3;
        HP_BENCH_HIDE(value);
        HP_BENCH_KEEP(1 / (1 + 1 / (1 + 1 / value)));
    }
}
