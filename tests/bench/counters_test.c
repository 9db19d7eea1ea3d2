// Counters and top-down values under the simulated PMU, whose counts are a rate times CPU time.
#include "tests/bench/results.h"

SCRATCH_SUITE(counters);

static double node_value(const cJSON *row, const char *name)
{
    return hp_json_number(named_in(hp_json_get(row, "topdown"), "metrics", name), "value");
}

static void check_cpu(const char *cpu)
{
    write_file("counts.json", "{\"cpu-cycles\": 3e9, \"instructions\": 6e9, "
                              "\"branch-misses\": 3e6, \"cache-misses\": 6e6}");
    const cJSON *results =
        shell_json("%s hotprof bench $BUILD/bench_known --filter long_setup --json " QUICK,
                   pmusim("--cpu %s --counts counts.json --log opens --paranoid 2", cpu));
    const cJSON *row = benchmark(results, "long_setup"), *counters = hp_json_get(row, "counters");
    double cycles = hp_json_number(counters, "cycles");
    assert_near(cycles / hp_json_number(row, "cpu_ns"), 3, 0.3);
    assert_near(hp_json_number(counters, "ipc"), 2, 0.05);
    assert_near(hp_json_number(counters, "branch_misses") / cycles, 0.001, 0.00005);
    assert_near(hp_json_number(counters, "cache_misses") / cycles, 0.002, 0.0001);
    assert_near(node_value(row, "Retiring"), 30, 1);
    assert_near(node_value(row, "Frontend_Bound"), 20, 1);
    assert_near(node_value(row, "Bad_Speculation"), 10, 1);
    assert_near(node_value(row, "Fetch_Latency"), 12, 1);
    assert_near(node_value(row, "Memory_Bound"), 25, 1);
    assert_lacks(shell_ok("cat opens"), "\"unknown\"");
}

Test(counters, on_intel_they_are_those_that_the_counts_imply)
{
    check_cpu("spr");
}

Test(counters, on_amd_they_are_those_that_the_counts_imply)
{
    check_cpu("zen4");
}

Test(counters, a_pause_is_not_counted_on_either_kind_of_core)
{
    for (int cpu = 0; cpu < 2; cpu++) {
        require_that(shell("taskset -c %d true", cpu).status == 0, "a second CPU");
        const cJSON *results =
            shell_json("%s taskset -c %d $BUILD/bench_known --filter rare_pause --json " QUICK,
                       pmusim("--cpu adl"), cpu);
        const cJSON *row = benchmark(results, "rare_pause");
        assert_near(hp_json_number(hp_json_get(row, "counters"), "cycles") /
                        hp_json_number(row, "cpu_ns"),
                    3, 0.5);
    }
}

// The simulator makes every kernel memory bound, which is right for two of them.
Test(counters, verify_says_which_kernels_land_where_they_should)
{
    struct outcome outcome = shell("%s $BUILD/hotprof doctor --verify --json", pmusim("--cpu spr"));
    cr_assert_eq(outcome.status, 1);
    const cJSON *verify = hp_json_get(parse_json(outcome.out), "verify");
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(verify, "kernels")), 4);
    HP_EACH_JSON (row, hp_json_get(verify, "kernels")) {
        const char *name = hp_json_text(row, "name");
        bool waits_for_memory = hp_equal(name, "pointer_chase") || hp_equal(name, "streaming_sum");
        cr_assert_str_eq(hp_json_text(row, "found"), "Backend_Bound.Memory_Bound");
        cr_assert_str_eq(hp_json_text(row, "verdict"),
                         waits_for_memory ? "as_expected" : "unexpected");
    }
    // The simulator has no skid, and gives every function the same counts.
    const cJSON *probes = hp_json_get(verify, "probes");
    cr_assert_str_eq(hp_json_text(probes->child, "verdict"), "as_expected");
    assert_contains(hp_json_text(probes->child, "found"), " 0 false");
    cr_assert_str_eq(hp_json_text(probes->child->next, "verdict"), "unexpected");
}

Test(counters, verify_without_them_says_why)
{
    const char *text = shell("%s hotprof doctor --verify", pmusim("--cpu spr --paranoid 3")).out;
    assert_contains(strstr(text, "streaming_sum"), "not measured\n  why: ");
    assert_contains(strstr(text, "\n```\n"), "cpu: GenuineIntel-6-8F");
}
