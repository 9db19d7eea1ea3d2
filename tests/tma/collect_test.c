// `collect` and `record`, as users run them, on simulated CPUs.
#include "sampler/machine.h"
#include "tests/support/report.h"

SCRATCH_SUITE(collect);

#define BURN "sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done'"

static double value(const cJSON *tree, const char *name)
{
    return hp_json_number(row_named(hp_json_get(tree, "metrics"), name), "value");
}

// The simulator's default workload.
static void assert_default_tree(const cJSON *tree)
{
    assert_near(value(tree, "Retiring"), 30, 0.3);
    assert_near(value(tree, "Bad_Speculation"), 10, 0.3);
    assert_near(value(tree, "Frontend_Bound"), 20, 0.3);
    assert_near(value(tree, "Backend_Bound"), 40, 0.3);
    assert_near(value(tree, "Memory_Bound"), 25, 0.5);
}

static void check_against_vendor(const char *cpu)
{
    (void)pmusim("--cpu %s", cpu); // skips the test if the simulator cannot run
    const char *checked = shell_ok("python3 -B $SOURCE/tests/tma/simulated.py $REFERENCE %s", cpu);
    cr_assert_gt(strtol(checked, NULL, 10), 90);
}

#define VENDOR_TEST(name, cpu)                                                                     \
    Test(collect, every_level_follows_from_the_counts_on_##name)                                   \
    {                                                                                              \
        check_against_vendor(cpu);                                                                 \
    }
VENDOR_TEST(skx, "skx")
VENDOR_TEST(icx, "icx")
VENDOR_TEST(spr, "spr")
VENDOR_TEST(gnr, "gnr")
VENDOR_TEST(adl, "adl")
VENDOR_TEST(zen3, "zen3")
VENDOR_TEST(zen4, "zen4")
VENDOR_TEST(zen5, "zen5")
VENDOR_TEST(cloud_spr, "cloud-spr")

Test(collect, a_run_is_stored_and_its_id_printed)
{
    struct outcome outcome = shell(
        "%s hotprof collect --level 3 --label branch=main -- sh -c 'exit 7'", pmusim("--cpu spr"));
    cr_assert_eq(outcome.status, 7);
    assert_contains(outcome.err, "Memory_Bound");
    assert_contains(outcome.err, "groups of counters");
    const cJSON *row = shell_json("hotprof list --json")->child;
    HP_AUTO_FREE char *line = hp_format("\nRun ID: %s\n", hp_json_text(row, "run_id"));
    assert_contains(outcome.err, line);
    const cJSON *labels = hp_json_get(row, "labels");
    cr_assert_str_eq(hp_json_text(labels, "branch"), "main");
    cr_assert_str_eq(hp_json_text(labels, "tma_level"), "3");
    cr_assert_str_eq(hp_json_text(labels, "pmu_name"), "sapphire_rapids");
}

Test(collect, for_the_whole_system_a_process_is_only_a_name)
{
    const char *text = shell_ok("%s hotprof collect -p absent-$$ -L t=1 --system-wide -d 100ms",
                                pmusim("--cpu zen4"));
    assert_contains(text, "across all processes");
    const cJSON *runs = shell_json("hotprof list -L t=1 --json");
    assert_contains(hp_json_text(runs->child, "process_name"), "absent-");
    assert_contains(shell_ok("hotprof query -L t=1"), "The whole system was counted");
}

Test(collect, it_attaches_by_pid_and_by_name_and_counts_the_system)
{
    static const char *const targets[] = {"--process $!", "--process spinner-x",
                                          "--process spinner-x --system-wide", "--system-wide"};
    shell_ok("cp /bin/sh spinner-x");
    for (size_t i = 0; i < HP_COUNT(targets); i++) {
        const cJSON *result =
            shell_json("./spinner-x -c 'while :; do :; done' & trap 'kill $!' EXIT; "
                       "%s hotprof collect %s --duration 200ms --json",
                       pmusim("--cpu %s", i % 2 ? "zen4" : "skx"), targets[i]);
        assert_default_tree(result);
        cr_assert_eq(strlen(hp_json_text(result, "run_id")), 36);
        cr_assert_geq(hp_json_number(result, "samples"), 12);
        cr_assert_geq(hp_json_number(result, "duration"), 0.19);
        cr_assert(cJSON_IsObject(hp_json_get(result, "labels")));
    }
}

Test(collect, an_idle_process_has_no_tree)
{
    const cJSON *result =
        shell_json("sleep 60 & trap 'kill $!' EXIT; until grep -q 'sleep) S' /proc/$!/stat; do :; "
                   "done; %s hotprof collect -p $! -d 50ms --json",
                   pmusim("--cpu zen4"));
    HP_EACH_JSON (row, hp_json_get(result, "metrics"))
        assert_contains(hp_json_string(row, "reason"), "did not run");
    cr_assert_not_null(warning_with(result, "did not run"));
}

Test(collect, each_kind_of_core_is_scaled_to_its_own_time)
{
    const cJSON *result = shell_json(
        "%s taskset -c 0 hotprof collect --all-metrics --json -o out -- sh -c "
        "\"$(cat <<'END'\nfor _ in 1 2 3 4 5 6; do %s; done; taskset -c 1 %s\nEND\n)\" && cat out",
        pmusim("--cpu adl"), BURN, BURN);
    const cJSON *small = hp_json_get(result, "other_cores")->child;
    cr_assert_str_eq(hp_json_text(result, "pmu"), "cpu_core");
    cr_assert_str_eq(hp_json_text(small, "model"), "adl-e");
    assert_default_tree(result);
    assert_near(value(small, "Retiring"), 30, 0.3);
    cr_assert_lt(hp_json_number(result, "counted_pct"), 50);
    assert_near(value(result, "Info_Thread_CLKS") / 3e9 / hp_json_number(result, "core_seconds"), 1,
                0.1);
}

Test(collect, a_guest_uses_general_counters_and_says_what_it_lacks)
{
    const cJSON *result = shell_json("%s hotprof collect -l 3 --json -o out " BURN " && cat out",
                                     pmusim("--cpu cloud-spr --paranoid 2"));
    assert_default_tree(result);
    const cJSON *metrics = hp_json_get(result, "metrics");
    assert_contains(hp_json_string(row_named(metrics, "Retiring"), "note"), "slots counter");
    assert_contains(hp_json_string(row_named(metrics, "Microcode_Sequencer"), "reason"),
                    "virtual machine");
}

// The simulator knows the vendor's listed events, and two of Intel's formulas go beyond that list.
Test(collect, only_the_vendors_own_variants_are_unlisted)
{
    static const char *const cases[][2] = {
        {"skx", ""},
        {"icx", "0x1b7 0x103b800002\n0x80a6 0x0\n"},
        {"spr", "0x12a 0x103b800002\n"},
        {"gnr", "0x12a 0x103b800002\n"},
        {"adl", ""},
        {"zen3", ""},
        {"zen5", ""},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        cr_expect_str_eq(
            shell_ok("%s hotprof collect --no-store -l 6 true && test -s log && sed -nE "
                     "'/\"unknown\"/s/.*\"config\":\"(\\w+)\",\"config1\":\"(\\w+)\".*/\\1 \\2/p' "
                     "log | sort -u",
                     pmusim("--cpu %s --log log", cases[i][0])),
            cases[i][1], "%s", cases[i][0]);
}

Test(collect, it_refuses_with_the_cause_and_does_not_start_the_program)
{
    static const char *const cases[][3] = {
        {"--cpu icx", "HOTPROF_CPUID=GenuineIntel-6-3F", "hotprof record"},
        {"--cpu icx", "HOTPROF_CPUID=icelake", "VENDOR-FAMILY-MODEL"},
        {"--cpu icx --paranoid 3", "", "perf_event_paranoid"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct outcome outcome =
            shell("%s %s hotprof collect touch started", cases[i][1], pmusim("%s", cases[i][0]));
        cr_assert_neq(outcome.status, 0);
        assert_contains(outcome.err, cases[i][2]);
        shell_ok("test ! -e started");
    }
    struct outcome outcome = shell("%s hotprof collect -a", pmusim("--cpu icx --paranoid 2"));
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "whole system");
}

Test(collect, without_a_pmu_it_points_to_record_which_stays_quiet)
{
    struct outcome outcome = shell("hotprof collect -p $$ -d 50ms");
    if (hp_has_core_pmu()) {
        assert_lacks(outcome.err, "no PMU");
        return;
    }
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "no PMU");
    assert_contains(outcome.err, "hotprof record");
    assert_lacks(shell_ok("hotprof record --json true 2>&1"), "top-down");
}

Test(collect, the_cpu_can_be_overridden)
{
    const cJSON *result =
        shell_json("HOTPROF_CPUID=' genuineintel-6-cf ' %s hotprof collect --json true 2>&1",
                   pmusim("--cpu spr"));
    cr_assert_str_eq(hp_json_text(result, "model"), "emr");
}

Test(collect, slots_work_as_libpfm4_encodes_them)
{
    assert_default_tree(shell_json("LIBPFM_FORCE_PMU=icx %s hotprof collect --json " BURN " 2>&1",
                                   pmusim("--cpu spr")));
}

Test(collect, record_adds_two_levels_without_losing_samples)
{
    static const char *const cpus[] = {"skx", "spr", "zen4 --paranoid 2", "cloud-spr"};
    for (size_t i = 0; i < HP_COUNT(cpus); i++) {
        const cJSON *report = shell_json("%s hotprof record --json -o out " BURN " && cat out",
                                         pmusim("--cpu %s", cpus[i]));
        assert_default_tree(hp_json_get(report, "topdown"));
        cr_assert_lt(quality_pct(report, "unsampled_pct"), 30, "%s", cpus[i]);
    }
    assert_contains(shell_ok("hotprof report"), "Fetch_Latency");
    cr_assert_null(hp_json_get(
        shell_json("%s hotprof record --no-topdown --json true 2>&1", pmusim("--cpu spr")),
        "topdown"));
    const cJSON *unknown = shell_json(
        "HOTPROF_CPUID=GenuineIntel-6-3F %s hotprof record --json true 2>&1", pmusim("--cpu spr"));
    cr_assert_not_null(warning_with(unknown, "no top-down model"));
}
