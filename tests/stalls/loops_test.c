// Real recordings of tests/workloads/slow_loops.c, through every front.
#include "measure/findings/spread.h"
#include "tests/support/report.h"

SCRATCH_SUITE(loops);

static const double LEAST_LINE_PCT = 70;

// Far more than the caches hold.
static unsigned far_megabytes(void)
{
    require_that(hp_last_cache_bytes(), "the sizes of the caches");
    unsigned megabytes = 64;
    while (megabytes < 3 * (hp_last_cache_bytes() >> 20))
        megabytes *= 2;
    return megabytes;
}

static void build(const char *compiler)
{
    shell_ok("%s -g -pthread \"$WORKLOADS/slow_loops.c\" -o app", compiler);
}

static const cJSON *record(const char *loop, unsigned megabytes)
{
    return shell_json("$AS_USER hotprof -e cpu-clock -F 4999 --json -o - ./app %s 120 %u", loop,
                      megabytes);
}

static double marked_line(const char *function)
{
    return strtod(shell_ok("grep -n '// %s stalls' \"$WORKLOADS/slow_loops.c\"", function), NULL);
}

static const cJSON *hottest_line(const cJSON *listing)
{
    const cJSON *best = NULL;
    HP_EACH_JSON (line, hp_json_get(listing, "lines"))
        if (!best || hp_json_number(line, "share_pct") > hp_json_number(best, "share_pct"))
            best = line;
    return best;
}

// Returns the one finding, which must be of that kind and on the function's marked line.
static const cJSON *only_finding(const cJSON *report, const char *kind, const char *function)
{
    const cJSON *findings = hp_json_get(report, "findings"), *first = hp_json_first(findings);
    HP_AUTO_FREE char *text = hp_json_print(findings, true);
    cr_assert(cJSON_GetArraySize(findings) == 1 && hp_equal(hp_json_text(first, "kind"), kind) &&
                  hp_equal(hp_json_text(first, "function"), function) &&
                  hp_json_number(first, "line") == marked_line(function),
              "expected %s in %s, not %s", kind, function, text);
    return first;
}

static void assert_no_finding(const char *loop, unsigned megabytes)
{
    HP_AUTO_FREE char *text =
        hp_json_print(hp_json_get(record(loop, megabytes), "findings"), false);
    cr_assert_str_eq(text, "[]", "%s has %s", loop, text);
}

static void check_misses(const char *compiler)
{
    static const char *const loops[][2] = {{"walk", "chain"},     {"follow", "chain"},
                                           {"gather", "gather"},  {"scatter", "gather"},
                                           {"look_up", "gather"}, {"sweep", "stream"}};
    build(compiler);
    for (size_t i = 0; i < HP_COUNT(loops); i++) {
        const char *loop = loops[i][0];
        const cJSON *report = record(loop, far_megabytes()),
                    *figures = hp_json_get(only_finding(report, "cache_miss", loop), "figures");
        cr_assert_str_eq(hp_json_text(figures, "pattern"), loops[i][1], "%s", loop);
        cr_assert_str_eq(hp_json_text(figures, "data_kind"), "heap");
        assert_near(hp_json_number(figures, "spread_bytes") / (far_megabytes() << 20), 1, 0.1);
        const cJSON *line = hottest_line(shell_json("hotprof annotate -f %s --json", loop));
        assert_near(hp_json_number(line, "line"), marked_line(loop), 0);
        cr_assert_gt(hp_json_number(line, "share_pct"), LEAST_LINE_PCT, "%s", loop);
    }
}

Test(loops, misses_with_gcc)
{
    check_misses("gcc -O2");
}

Test(loops, misses_with_clang)
{
    check_misses("clang -O3");
}

Test(loops, loads_that_hit_have_no_finding)
{
    build("gcc -O2");
    assert_no_finding("follow", 0);
    assert_no_finding("gather", 0);
    assert_no_finding("sweep", 0);
    assert_no_finding("digest", far_megabytes());
    assert_no_finding("dwell", far_megabytes());
    build("gcc -O0");
    assert_no_finding("dwell", far_megabytes());
    only_finding(record("follow", far_megabytes()), "cache_miss", "follow");
}

Test(loops, sharing_names_the_variable_and_the_offsets)
{
    require_that(sysconf(_SC_NPROCESSORS_ONLN) > 1, "two CPUs");
    build("gcc -O2");
    assert_contains(
        hp_json_text(only_finding(record("neighbours", 0), "false_sharing", "add_locked"),
                     "evidence"),
        "2 threads write one cache line of `tally` at offsets 8 and 24.");
    assert_contains(hp_json_text(only_finding(record("one_count", 0), "true_sharing", "add_locked"),
                                 "evidence"),
                    "`tally` at offset 8.");
    only_finding(record("plain_neighbours", 0), "false_sharing", "add_plainly");
    only_finding(record("apart", 0), "atomic", "add_locked");
    assert_no_finding("plain_apart", 0);
    assert_no_finding("one_cpu", 0);
}

Test(loops, services_are_charged_to_the_line_that_asks)
{
    build("clang -O2");
    only_finding(record("spin", 0), "spin", "spin");
    only_finding(record("churn", 0), "allocation", "churn");
    const cJSON *calls =
        only_finding(shell_json("$AS_USER hotprof -F 9999 --json -o - ./app trickle 300 0"),
                     "small_io", "trickle");
    assert_contains(hp_json_text(calls, "evidence"), "moved 3 bytes");
    assert_no_finding("pour", 0);

    write_file("app.cpp", "__attribute__((noinline)) void check(int i) { if (i) throw i; }\n"
                          "int main() { for (int i = 0; i < 40000; i++) try { check(i); } "
                          "catch (int) {} }\n");
    const cJSON *thrown = hp_json_first(hp_json_get(
        shell_json("g++ -O1 -g app.cpp -o thrower && hotprof --json -o - ./thrower"), "findings"));
    cr_assert_str_eq(hp_json_text(thrown, "kind"), "exceptions");
    cr_assert_str_eq(hp_json_text(thrown, "function"), "check");
}

Test(loops, page_faults_are_seen_with_the_kernel)
{
    require_root();
    build("gcc -O2");
    only_finding(shell_json("hotprof -e cpu-clock --json -o - ./app touch 200 0"), "page_faults",
                 "touch");
}

Test(loops, raw_shows_where_samples_fell)
{
    build("gcc -O2");
    const cJSON *report = record("reduce", 0);
    only_finding(report, "division", "reduce");
    cr_assert_str_eq(hp_json_text(report, "attribution"), "corrected");
    const cJSON *raw = shell_json("hotprof report --raw --json");
    cr_assert_str_eq(hp_json_text(raw, "attribution"), "raw");
    double line = marked_line("reduce");
    assert_near(hp_json_number(row_named(hp_json_get(report, "functions"), "reduce"), "line"), line,
                0);
    cr_assert_neq(hp_json_number(row_named(hp_json_get(raw, "functions"), "reduce"), "line"), line);
    assert_near(total_pct(raw, "reduce"), total_pct(report, "reduce"), 0);

    const char *text = shell_ok("hotprof annotate -f reduce");
    assert_contains(text, "charged to the instruction that held them up");
    assert_contains(text, "// reduce stalls  ← division\n");
    assert_contains(text, "┌> ");
    text = shell_ok("hotprof annotate -f reduce --raw");
    assert_contains(text, "└  jnz");
    assert_contains(text, "where they fell");
}

Test(loops, findings_follow_repeats_and_selections_into_every_front)
{
    build("gcc -O2");
    shell_ok("hotprof -e cpu-clock --repeat 2 sh -c './app reduce 100 0; exec ./app spin 100 0'");
    const cJSON *findings = hp_json_get(shell_json("hotprof report --json"), "findings");
    cr_assert_eq(cJSON_GetArraySize(findings), 2);
    HP_EACH_JSON (finding, findings)
        assert_near(hp_json_number(finding, "pct"), 42, 12);
    only_finding(shell_json("hotprof report -f spin --json"), "spin", "spin");
    only_finding(shell_json("hotprof report --to 80ms --json"), "division", "reduce");
    assert_contains(shell_ok("hotprof report"), "division in reduce (slow_loops.c:");
    assert_contains(shell_ok("hotprof report --format html"), "\"kind\":\"division\"");
    write_file("call", "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":"
                       "{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{},"
                       "\"clientInfo\":{\"name\":\"test\",\"version\":\"1\"}}}\n"
                       "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"tools/call\",\"params\":"
                       "{\"name\":\"get_hotspots\",\"arguments\":{\"to\":0.08}}}\n");
    const char *reply = shell_ok("hotprof mcp-serve <call");
    assert_contains(reply, "; the cause is division.");
    assert_contains(reply, "\"kind\":\"division\"");
}

Test(loops, imports_are_corrected_and_claim_only_what_they_recorded)
{
    require_tool("perf");
    build("gcc -O2");
    const char *import = "perf record -q -e cpu-clock:u %s ./app %s 150 %u && hotprof import "
                         "perf.data --json";
    only_finding(shell_json(import, "", "reduce", 0), "division", "reduce");
    only_finding(shell_json(import, "--user-regs", "follow", far_megabytes()), "cache_miss",
                 "follow");
    const cJSON *without_registers = shell_json(import, "", "apart", 0);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(without_registers, "findings")), 0);
}

// The simulator invents what each op did: a seventh of the loads come from memory.
// Its ops fall where the timer does, so the loop must be one whose samples stay on their line.
Test(loops, simulated_ibs_beside_cycles_gives_the_figures)
{
    build("gcc -O2");
    const cJSON *report =
        shell_json("%s hotprof -F 4999 --json -o - ./app look_up 600 0", pmusim("--cpu zen4"));
    cr_assert_str_eq(hp_json_text(report, "attribution"), "corrected");
    const cJSON *first = hp_json_first(hp_json_get(report, "findings")),
                *figures = hp_json_get(first, "figures");
    cr_assert_str_eq(hp_json_text(first, "kind"), "cache_miss");
    assert_contains(hp_json_text(first, "evidence"), "as the processor measured");
    assert_near(hp_json_number(figures, "missed") / hp_json_number(figures, "measured"), 1 / 7.0,
                0.05);
}
