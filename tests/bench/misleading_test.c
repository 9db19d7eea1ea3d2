// Figures that would be wrong, or be blamed on the wrong cause.
#include "bench/harness/stepper.h"
#include "tests/bench/results.h"

SCRATCH_SUITE(misleading);

Test(misleading, a_timer_that_stays_paused_fails_and_says_why)
{
    const cJSON *results =
        parse_json(shell("$BUILD/bench_misleading --json --filter 's$|_' " QUICK).out);
    assert_contains(hp_json_text(benchmark(results, "never_resumes"), "reason"), "hp_bench_resume");
    assert_contains(hp_json_text(benchmark(results, "starts_paused"), "reason"), "hp_bench_resume");
    cr_assert_gt(median_us(results, "resumes_first"), 0);
}

Test(misleading, a_locale_with_commas_reaches_the_benchmark_and_not_the_figures)
{
    write_file("commas.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                             "END LC_NUMERIC\n");
    shell_ok("localedef -c -i ./commas.def ./commas; test -e commas/LC_NUMERIC");
    const char *in_locale = "env -u LC_ALL LOCPATH=$PWD LANG=C LC_NUMERIC=commas";
    const cJSON *results = shell_json(
        "%s hotprof bench --json --time 0.1s --filter comma $BUILD/bench_misleading", in_locale);
    assert_near(hp_json_number(benchmark(results, "comma"), "items_per_second") *
                    median_us(results, "comma") / 1e6,
                2.5, 0.01);
    shell_ok("%s $BUILD/bench_misleading --filter comma --once", in_locale);
    shell_ok("%s $BUILD/bench_misleading --filter comma --time 0.1 -o out.json", in_locale);
    cr_assert_gt(median_us(shell_json("cat out.json"), "comma"), 0);
}

// What 100 more trips of a loop add to the count. rax is free for its body.
#define WORK_OF(body)                                                                              \
    ({                                                                                             \
        long work[2];                                                                              \
        for (long i = 0; i < 2; i++) {                                                             \
            long trips = 100 + 100 * i;                                                            \
            hp_stepper_start();                                                                    \
            __asm__ volatile("1:" body "\nsub $1, %0\njnz 1b"                                      \
                             : "+c"(trips)                                                         \
                             : "d"(work)                                                           \
                             : "rax", "cc");                                                       \
            work[i] = hp_stepper_stop();                                                           \
        }                                                                                          \
        work[1] - work[0];                                                                         \
    })

Test(misleading, stepping_tells_one_instruction_from_none)
{
    cr_assert_eq(WORK_OF(""), 0);
    cr_assert_eq(WORK_OF("nopl (%%rax)\ncmp %%rax, %%rcx"), 0);
    cr_assert_eq(WORK_OF("mov $49, %%eax\nxor %%eax, %%eax\nmov 8(%%rsp), %%rax"), 0);
    cr_assert_eq(WORK_OF("add $3, %%rax"), 100);
    cr_assert_eq(WORK_OF("xor %%rcx, %%rax"), 100);
    cr_assert_eq(WORK_OF("mov (%%rdx), %%rax"), 100);
}
