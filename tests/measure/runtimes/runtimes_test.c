// Go, Node and Java programs show their own functions, with no flags.
#include "tests/support/report.h"

SCRATCH_SUITE(runtimes);

// The share of the samples in `function` whose stacks also match `pattern`.
static double pct_within(const char *function, const char *pattern)
{
    return strtod(shell_ok("hotprof report --format folded -o - | awk '/%s/ {all += $NF; if (/%s/) "
                           "some += $NF} END {print all ? 100 * some / all : 0}'",
                           function, pattern),
                  NULL);
}

Test(runtimes, stripped_go_has_names_lines_and_whole_stacks)
{
    require_tool("go");
    shell_ok("go build -ldflags='-s -w' -o app \"$WORKLOADS/runtimes/switches.go\"");
    const cJSON *report = shell_json("$AS_USER hotprof --json -o - ./app");
    cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
    cr_assert_gt(self_pct(report, "main.square"), 2);
    shell_ok("rm -rf .local; hotprof sh -c './app; true'");
    // Only where it is innermost: under a signal handler, its caller's caller is marked as skipped.
    cr_assert_gt(pct_within("main.square [0-9]", "main.main;main.compute;main.square"), 99);
    cr_assert_gt(pct_within("time.now", "runtime.main;main.main;"), 90);
    cr_assert_gt(pct_within("mheap..alloc.func1", "main.allocate;.*systemstack"), 80);
    assert_contains(shell_ok("hotprof annotate -f square"), "return x*x + 1");
    assert_contains(shell_ok("hotprof annotate -f main"), "watchClock()"); // not runtime.main
}

Test(runtimes, go_is_followed_through_c_and_signal_handlers)
{
    require_tool("go");
    shell_ok("go build -o app \"$WORKLOADS/runtimes/foreign.go\" && hotprof -F 4000 ./app");
    cr_assert_gt(pct_within("spin_in_c", "main.main;.*runtime.cgocall;"), 90);
    cr_assert_gt(pct_within("main.calledBack", "main.main;.*cgocallback"), 90);
    cr_assert_gt(pct_within("runtime.sigtrampgo", "main.main;"), 50);
    bool names_rest = false;
    HP_EACH_JSON (wait, hp_json_get(shell_json("hotprof report --json --top 100"), "waits"))
        names_rest |= hp_equal(hp_json_text(wait, "function"), "main.rest");
    cr_assert(names_rest);
}

static const char script[] =
    "function spin(n) { let x = 1; while (n--) x = Math.imul(x, 31) ^ n; return x; }\n"
    "for (const end = Date.now() + 400; Date.now() < end; ) spin(3e6);\n"
    "console.log(process.pid, process.env.NODE_OPTIONS);\n";

Test(runtimes, node_has_one_row_for_a_function_and_leaves_nothing)
{
    require_tool("node");
    write_file("a b.mjs", script);
    const char *out =
        shell_ok("NODE_OPTIONS='--no-warnings' hotprof -o report.json node --max-old-space-size=99 "
                 "--no-turbo-inlining 'a b.mjs'");
    assert_contains(out, "--no-warnings");
    shell_ok("! ls /tmp/perf-%ld.map && ! ls isolate-*", strtol(out, NULL, 10));
    const cJSON *report = shell_json("cat report.json");
    cr_assert_gt(self_pct(report, "spin"), 40);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
    assert_contains(shell_ok("hotprof annotate -f spin"), "Math.imul");
}

Test(runtimes, only_node_gets_options_and_only_if_wanted)
{
    require_tool("node");
    assert_lacks(shell_ok("hotprof -o report.json env"), "--perf-basic-prof");
    assert_contains(shell_ok("hotprof -o report.json sh -c 'node -v; env'"), "--perf-basic-prof");
    assert_lacks(shell_ok("hotprof --no-node-options -o report.json sh -c 'node -v; env'"),
                 "--perf-basic-prof");
}

#define PRECISE "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"

static void build_java(void)
{
    require_tool("javac");
    shell_ok(
        "cp \"$WORKLOADS/runtimes/Tiers.java\" . && javac -J-XX:TieredStopAtLevel=1 Tiers.java");
}

static void check_java(const cJSON *report)
{
    cr_assert_gt(total_pct(report, "Tiers.inner"), 40);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
    cr_assert_gt(pct_within("Tiers.inner", "JavaMain;.*Tiers.main;Tiers.outer;Tiers.inner"), 95);
}

Test(runtimes, java_is_named_compiled_and_interpreted)
{
    build_java();
    shell_ok("hotprof -o report.json java -Xint Tiers 500");
    check_java(shell_json("cat report.json"));
    assert_lacks(shell_ok("hotprof -o report.json sh -c 'java Tiers 700 2>&1; true'"), "Picked up");
    check_java(shell_json("cat report.json"));
    assert_contains(shell_ok("hotprof annotate -f inner"), "Long.rotateLeft(x, i)");
    assert_contains(shell_ok("hotprof report --function outer"), "Tiers.outer(int[], String)");
    assert_contains(shell_ok("hotprof report"), "Tiers.rest");
    const cJSON *report = shell_json("hotprof -o report.json java -XX:+UnlockDiagnosticVMOptions "
                                     "-XX:-DebugNonSafepoints Tiers 500 >&2; cat report.json");
    cr_assert_gt(total_pct(report, "Tiers.outer"), 40);
    cr_assert(warning_with(report, "+DebugNonSafepoints"));
}

Test(runtimes, java_is_named_on_attaching)
{
    build_java();
    check_java(shell_json("mkfifo out; java " PRECISE " Tiers 60000 >out & read -r _ <out; "
                          "hotprof -p $! -d 0.7 --json -o -; kill $!"));
}
