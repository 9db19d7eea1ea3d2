// Callers are found however the program was built.
#include "tests/support/report.h"

SCRATCH_SUITE(unwinding);

static void check_halves(const char *flags)
{
    build_workload("halves.c", flags);
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    assert_near(self_pct(report, "heavy"), 60, 5);
    assert_near(total_pct(report, "work"), 100, 5);
    assert_near(total_pct(report, "main"), 100, 5);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 2);
}

Test(unwinding, with_debug_frame_only)
{
    check_halves("-fno-asynchronous-unwind-tables -fomit-frame-pointer");
}

Test(unwinding, with_frame_pointers_only)
{
    check_halves("-g0 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer");
}

Test(unwinding, in_a_static_pie)
{
    check_halves("-static-pie");
}

Test(unwinding, without_either_the_stack_is_marked_as_cut)
{
    build_workload("halves.c", "-g0 -fno-asynchronous-unwind-tables -fomit-frame-pointer");
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    assert_near(self_pct(report, "heavy"), 60, 5);
    cr_assert_gt(quality_pct(report, "truncated_pct"), 95);
    assert_contains(warning_with(report, "truncated"), "-fasynchronous-unwind-tables");
    assert_contains(shell_ok("hotprof --format folded -o - ./app"), "[truncated];heavy ");
}

// The callers keep frame pointers, so following rbp from `frameless` would skip one of them.
Test(unwinding, assembly_keeps_its_true_caller)
{
    build_workload("assembly.c", "-fno-omit-frame-pointer");
    const char *folded = shell_ok("hotprof --format folded -o - ./app");
    assert_contains(folded, "main;call_framed;framed ");
    assert_contains(folded, "main;call_frameless;frameless ");
    assert_lacks(folded, "main;frame");
}

Test(unwinding, go)
{
    require_tool("go");
    shell_ok("go build -o app \"$WORKLOADS/collatz.go\"");
    const cJSON *report = shell_json("hotprof --json -o - ./app 2000000");
    cr_assert_gt(self_pct(report, "main.longestChain"), 85);
    cr_assert_gt(total_pct(report, "main.worker"), 85);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
}

Test(unwinding, rust)
{
    require_tool("rustc");
    shell_ok("rustc -O -g -o app \"$WORKLOADS/primes.rs\"");
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    cr_assert_gt(total_pct(report, "primes::sieve::count_primes"), 90);
    cr_assert_gt(total_pct(report, "primes::main"), 90);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 2);
}

Test(unwinding, python)
{
    const cJSON *report =
        shell_json("hotprof --json -o - python3 -c 'sum(i * i for i in range(10**7))'");
    cr_assert_gt(total_pct(report, "Py_BytesMain"), 90);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 2);
}

// Its samples are trimmed once the base of its stack is known.
Test(unwinding, a_thread_stays_whole_for_the_whole_run)
{
    build_workload("server.c", "");
    const cJSON *report = shell_json("hotprof -d 1s --json -o - ./app");
    cr_assert_gt(total_pct(report, "old_thread"), 40);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 2);
}
