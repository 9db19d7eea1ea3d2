// Benchmarks whose times alone would mislead, in a program that takes the user's locale.
#include <hotprof/bench.h>
#include <locale.h>
#include <unistd.h>

HP_BENCH(never_resumes, bench)
{
    HP_BENCH_LOOP (bench) {
        getppid();
        hp_bench_pause(bench);
    }
}

HP_BENCH(starts_paused, bench)
{
    hp_bench_pause(bench);
    HP_BENCH_LOOP (bench)
        getppid();
}

HP_BENCH(resumes_first, bench)
{
    hp_bench_pause(bench);
    HP_BENCH_LOOP (bench) {
        hp_bench_resume(bench);
        getppid();
        hp_bench_pause(bench);
    }
}

HP_BENCH(comma, bench)
{
    if (*localeconv()->decimal_point != ',')
        hp_bench_fail(bench, "it lost its locale");
    HP_BENCH_LOOP (bench)
        getppid();
    hp_bench_set_items(bench, 2.5);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    return hp_bench_main(argc, argv);
}
