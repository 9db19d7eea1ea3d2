// Every way for a benchmark to go wrong, between two that work.
#include <hotprof/bench.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

HP_BENCH(first, bench)
{
    HP_BENCH_LOOP (bench)
        getppid();
}

HP_BENCH(crashes, bench)
{
    int count = 0;
    signal(SIGSEGV, SIG_DFL); // a sanitizer would catch it
    HP_BENCH_LOOP (bench)
        if (++count == 1000)
            raise(SIGSEGV);
}

HP_BENCH(hangs, bench)
{
    HP_BENCH_LOOP (bench)
        pause();
}

HP_BENCH(exits, bench)
{
    (void)bench;
    _exit(0);
}

HP_BENCH(breaks, bench)
{
    HP_BENCH_LOOP (bench)
        break;
}

HP_BENCH(loopless, bench)
{
    (void)bench;
}

HP_BENCH(loops_twice, bench)
{
    for (int i = 0; i < 2; i++)
        HP_BENCH_LOOP (bench)
            getppid();
}

HP_BENCH(fails, bench)
{
    HP_BENCH_LOOP (bench)
        hp_bench_fail(bench, "wrong \033[31manswer");
}

HP_BENCH(skips, bench)
{
    hp_bench_skip(bench, "needs AVX-1024");
}

HP_BENCH(last, bench)
{
    HP_BENCH_LOOP (bench)
        getppid();
}
