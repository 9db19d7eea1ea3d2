// hotprof's microbenchmark harness, for C11 and C++17.
//
//     #include <hotprof/bench.h>
//
//     HP_BENCH_RANGE(fill, bench, 64, 4096, 8)
//     {
//         size_t size = (size_t)hp_bench_argument(bench);
//         char *bytes = (char *)malloc(size);          // set-up is not timed
//         HP_BENCH_LOOP (bench) {
//             memset(bytes, 1, size);
//             HP_BENCH_KEEP(bytes);
//         }
//         hp_bench_set_bytes(bench, (double)size);
//         free(bytes);
//     }
//
//     cc -O2 -g fill.c $(pkg-config --cflags --libs hotprof-bench)
//
// Each repetition of a benchmark runs in a fresh process, so benchmarks share no state. Call the
// functions below only on the thread that runs the benchmark.
#ifndef HP_BENCH_H
#define HP_BENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct hp_bench;

// Zero it, then set `size` and what you need. Later releases add members at the end, for which
// zero means the default.
struct hp_bench_definition {
    size_t size; // sizeof(struct hp_bench_definition)
    const char *name;
    void (*function)(struct hp_bench *bench);
    void *context; // for hp_bench_context()

    // There is one benchmark, NAME/ARGUMENT, for each of `arguments`, and for `first`, `first *
    // factor` and so on, ending with `last`. Without either there is one, NAME.
    const int64_t *arguments;
    size_t argument_count;
    int64_t first, last, factor;

    uint64_t flags;
};

// A flag: the benchmark was compiled without optimisation.
#define HP_BENCH_UNOPTIMISED 1U

// Copies what it needs. Call it before hp_bench_main(), which reports a bad definition.
void hp_bench_register(const struct hp_bench_definition *definition);

// Runs the benchmarks as the arguments ask, and returns the exit status. A program without a main()
// gets one that calls this. Your own main() runs again at the start of each repetition.
int hp_bench_main(int argc, char **argv);

int64_t hp_bench_argument(const struct hp_bench *bench);
void *hp_bench_context(const struct hp_bench *bench);

// What one iteration handles, to be reported per second. Call them before the loop or after it.
void hp_bench_set_items(struct hp_bench *bench, double items_per_iteration);
void hp_bench_set_bytes(struct hp_bench *bench, double bytes_per_iteration);

// Leave part of the loop's body out of the time, the counters and the profile.
void hp_bench_pause(struct hp_bench *bench);
void hp_bench_resume(struct hp_bench *bench);

// Give up, with the reason; then return from the benchmark. Only a failure makes the run fail.
void hp_bench_fail(struct hp_bench *bench, const char *reason);
void hp_bench_skip(struct hp_bench *bench, const char *reason);

// For HP_BENCH_LOOP: how many more iterations to run, or 0 when there have been enough.
uint64_t hp_bench_next(struct hp_bench *bench);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are declared names

// The timed loop. A benchmark has exactly one, and leaves it early only to fail or skip.
#define HP_BENCH_LOOP(bench)                                                                       \
    for (uint64_t hp_left_ = 0; !hp_left_ && (hp_left_ = hp_bench_next(bench)) != 0;)              \
        for (; hp_left_; hp_left_--)

// These define and register a benchmark, whose body follows. `bench` names its parameter.
#define HP_BENCH(name, bench) HP_BENCH_DEFINE_(name, bench, 0, 0, 0, 0, 0)
#define HP_BENCH_RANGE(name, bench, first, last, factor)                                           \
    HP_BENCH_DEFINE_(name, bench, 0, first, last, factor, 0)
#define HP_BENCH_ARGS(name, bench, ...) HP_BENCH_DEFINE_(name, bench, 1, 0, 0, 0, __VA_ARGS__)

// The compiler must assume that all memory whose address has escaped is read and written here.
#define HP_BENCH_CLOBBER() __asm__ __volatile__("" : : : "memory")

// The compiler must compute the value, and write whatever it points to.
#ifdef __cplusplus
#define HP_BENCH_KEEP(...) hp_bench_keep_(__VA_ARGS__)
#else
#define HP_BENCH_KEEP(...) __asm__ __volatile__("" : : "r,m"(__VA_ARGS__) : "memory")
#endif

// The compiler must forget what it knows of the variable, so it cannot fold or hoist work on it.
#ifdef __clang__
#define HP_BENCH_HIDE(variable) __asm__ __volatile__("" : "+r,m"(variable))
#else
#define HP_BENCH_HIDE(variable) __asm__ __volatile__("" : "+rxm"(variable))
#endif

// The rest is private.

#ifdef __cplusplus
#define HP_BENCH_INLINE_ __attribute__((always_inline)) inline
extern "C++" {
template <bool hp_fits_registers> struct hp_bench_place_ {
};

template <class hp_type>
HP_BENCH_INLINE_ void hp_bench_keep_in_(const hp_type &value, hp_bench_place_<true>)
{
    __asm__ __volatile__("" : : "r,m"(value) : "memory");
}

template <class hp_type>
HP_BENCH_INLINE_ void hp_bench_keep_in_(const hp_type &value, hp_bench_place_<false>)
{
    __asm__ __volatile__("" : : "m"(value) : "memory");
}

template <class hp_type> HP_BENCH_INLINE_ void hp_bench_keep_(const hp_type &value)
{
    constexpr bool fits = __is_trivially_copyable(hp_type) && sizeof(value) <= sizeof(void *);
    hp_bench_keep_in_(value, hp_bench_place_<fits>());
}
}
#define HP_BENCH_ZERO_
#else
#define HP_BENCH_ZERO_ 0
#endif

#ifdef __OPTIMIZE__
#define HP_BENCH_FLAGS_ 0U
#else
#define HP_BENCH_FLAGS_ HP_BENCH_UNOPTIMISED
#endif

#define HP_BENCH_DEFINE_(id, bench, listed, from, to, step, ...)                                   \
    static void hp_benchmark_##id(struct hp_bench *);                                              \
    __attribute__((constructor)) static void hp_register_##id(void)                                \
    {                                                                                              \
        const int64_t hp_list_[] = {__VA_ARGS__};                                                  \
        struct hp_bench_definition hp_it_ = {HP_BENCH_ZERO_};                                      \
        hp_it_.size = sizeof(hp_it_);                                                              \
        hp_it_.name = #id;                                                                         \
        hp_it_.function = hp_benchmark_##id;                                                       \
        hp_it_.arguments = hp_list_;                                                               \
        hp_it_.argument_count = (listed) * (sizeof(hp_list_) / sizeof(hp_list_[0]));               \
        hp_it_.first = (from);                                                                     \
        hp_it_.last = (to);                                                                        \
        hp_it_.factor = (step);                                                                    \
        hp_it_.flags = HP_BENCH_FLAGS_;                                                            \
        hp_bench_register(&hp_it_);                                                                \
    }                                                                                              \
    static void hp_benchmark_##id(struct hp_bench *bench)

// NOLINTEND(bugprone-macro-parentheses)

#endif
