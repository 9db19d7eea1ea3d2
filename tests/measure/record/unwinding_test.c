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

Test(unwinding, in_a_program_that_is_linked_above_4_gb)
{
    check_halves("-pie -Wl,-Ttext-segment=0x200000000");
}

Test(unwinding, with_neither_the_code_is_followed)
{
    check_halves("-g0 -fno-asynchronous-unwind-tables -fomit-frame-pointer");
}

// The function moves the stack pointer by an amount that its code does not show.
Test(unwinding, code_that_cannot_be_followed_is_marked_as_cut)
{
    write_file(
        "app.c",
        "__asm__(\".type lost, @function; lost: mov $64, %eax; sub %rax, %rsp\\n\"\n"
        "\"movq $0, (%rsp); 1: dec %rdi; jnz 1b; add %rax, %rsp; ret; .size lost, . - lost\");\n"
        "void lost(long);\n"
        "int main(void) { lost(600000000); return 0; }\n");
    shell_ok("gcc -O2 app.c -o app");
    const cJSON *report = shell_json("hotprof --json -o - ./app");
    cr_assert_gt(quality_pct(report, "truncated_pct"), 90);
    assert_contains(warning_with(report, "truncated"), "-fasynchronous-unwind-tables");
    assert_contains(shell_ok("hotprof report --format folded"), "[truncated];lost ");
}

Test(unwinding, a_32_bit_program_with_tables_or_without)
{
    check_halves("-m32");
    check_halves("-m32 -g0 -fno-asynchronous-unwind-tables");
}

Test(unwinding, through_musl_which_has_no_tables)
{
    require_tool("musl-gcc");
    for (int is_static = 0; is_static < 2; is_static++) {
        shell_ok("musl-gcc -O2 -I\"$SOURCE\" \"$WORKLOADS/sorting.c\" -o app %s",
                 is_static ? "-static" : "");
        const cJSON *report = shell_json("hotprof --json -o - ./app");
        cr_assert_gt(total_pct(report, "sort_words"), 93);
        assert_near(total_pct(report, "main"), 50, 7);
        cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
    }
}

static const cJSON *import_chains(const char *flags)
{
    require_tool("perf");
    build_workload("chains.c", flags);
    shell_ok("perf record -q -e cpu-clock:u -F 999 -g -o perf.data ./app");
    return shell_json("hotprof import --json perf.data");
}

Test(unwinding, a_chain_of_frame_pointers_gets_back_the_caller_that_it_skips)
{
    const cJSON *report = import_chains("-fno-omit-frame-pointer -momit-leaf-frame-pointer");
    cr_assert_lt(quality_pct(report, "truncated_pct"), 3);
    assert_near(total_pct(report, "named"), 50, 6);
    assert_contains(warning_with(report, "skip a caller"), "--call-graph dwarf");
    const char *folded = shell_ok("hotprof report --format folded");
    assert_contains(folded, "main;named;leaf ");
    assert_contains(folded, "main;[skipped];leaf ");
    assert_lacks(folded, "main;leaf ");
}

Test(unwinding, a_recording_whose_mappings_were_overwritten_says_so)
{
    require_tool("perf");
    build_workload("halves.c", "");
    shell_ok("taskset -c 0 perf record -q -e cpu-clock:u -F 999 --call-graph dwarf --overwrite -m "
             "64 -o perf.data ./app 200");
    const cJSON *report = shell_json("hotprof import --json perf.data");
    assert_contains(warning_with(report, "unnamed"), "--tail-synthesize");
    assert_contains(warning_with(report, "truncated"), "--tail-synthesize");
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
        shell_json("hotprof --json --top 0 -o - python3 -c 'sum(i * i for i in range(10**7))'");
    cr_assert_gt(total_pct(report, "__libc_start_main"), 90);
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
