// Every macro of the header, in code that is both strict C11 and strict C++17.
#include <hotprof/bench.h>

#ifdef __cplusplus
#include <memory>
#include <string>

HP_BENCH(objects, bench)
{
    HP_BENCH_LOOP (bench) {
        std::string text(100, 'x');
        HP_BENCH_HIDE(text);
        HP_BENCH_KEEP(text);
        HP_BENCH_KEEP(std::make_unique<std::pair<int, int>>(1, 2));
    }
}
#endif

struct wide {
    long words[8];
};

HP_BENCH_ARGS(values, bench, -3, 7)
{
    struct wide wide = {{1, 2, 3, 4, 5, 6, 7, 8}};
    double real = 2.5;
    int64_t whole = hp_bench_argument(bench);
    HP_BENCH_LOOP (bench) {
        HP_BENCH_HIDE(wide);
        HP_BENCH_HIDE(real);
        HP_BENCH_HIDE(whole);
        HP_BENCH_KEEP(wide);
        HP_BENCH_KEEP(real * 2);
        HP_BENCH_KEEP(&whole);
        HP_BENCH_CLOBBER();
    }
    if (wide.words[7] != 8 || real != 2.5 || whole != hp_bench_argument(bench))
        hp_bench_fail(bench, "a barrier changed a value");
}

HP_BENCH_RANGE(sizes, bench, 0, 9, 3)
{
    HP_BENCH_LOOP (bench)
        HP_BENCH_CLOBBER();
}
