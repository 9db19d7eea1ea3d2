// Kernels and settings that differ from the usual, on simulated CPUs.
#include "tests/support/report.h"

SCRATCH_SUITE(kernel);

static const cJSON *metric(const cJSON *tree, const char *name)
{
    return row_named(hp_json_get(tree, "metrics"), name);
}

Test(kernel, a_guest_that_only_lists_slots_gets_the_formulas)
{
    const cJSON *result =
        shell_json("%s hotprof collect --json true 2>&1", pmusim("--cpu old-cloud-spr"));
    assert_near(hp_json_number(metric(result, "Backend_Bound"), "value"), 40, 0.3);
}

Test(kernel, cycles_and_ibs_have_a_fixed_period_and_only_cycles_are_pinned)
{
    shell_ok("%s hotprof record --no-topdown true", pmusim("--cpu zen4 --log log"));
    assert_lacks(shell_ok("cat log"), "\"freq\"");
    assert_contains(shell_ok("grep '\"pmu\":\"cpu\"' log"), "pinned");
    assert_lacks(shell_ok("grep '\"pmu\":\"ibs_op\"' log"), "pinned");
    cr_assert_eq(
        strtol(shell_ok("sed -nE '/ibs_op/s/.*\"period\":([0-9]+).*/\\1/p' log"), NULL, 10) % 16,
        0);
}

Test(kernel, a_lowered_limit_lowers_the_rate)
{
    require_root();
    const cJSON *report = shell_json("echo 250 >limit && unshare -m sh -c 'mount --bind limit "
                                     "/proc/sys/kernel/perf_event_max_sample_rate && "
                                     "hotprof record --json -o - true'");
    cr_assert_eq(hp_json_number(report, "frequency"), 179);
    assert_contains(warning_with(report, "not 971"), "kernel's limit");
}

Test(kernel, one_older_than_the_cpu_gives_no_count_that_needs_an_extra_register)
{
    const cJSON *result = shell_json(
        "%s sh -c 'cd /sys/devices/cpu && rm format/offcore_rsp format/frontend format/ldlat && "
        "echo generic_arch_v2+ >caps/pmu_name && hotprof collect -l 4 --json true' 2>&1",
        pmusim("--cpu spr --log log"));
    assert_contains(hp_json_string(metric(result, "Microcode_Sequencer"), "reason"),
                    "older than the CPU");
    cr_assert_not_null(warning_with(result, "This kernel is older"));
    cr_assert_str_eq(shell("grep -v '\"config1\":\"0x0\"' log").out, "");
}

Test(kernel, above_paranoid_2_perfmon_is_not_advised)
{
    const char *advice = shell("%s hotprof record true", pmusim("--cpu spr --paranoid 3")).err;
    assert_contains(advice, "CAP_SYS_ADMIN");
    assert_lacks(advice, "PERFMON");
}

Test(kernel, a_raw_code_stays_on_one_kind_of_core)
{
    const cJSON *report =
        shell_json("%s hotprof record --no-topdown --json -o - -e r01c2,cpu_atom/r00c2/ true",
                   pmusim("--cpu adl --log log"));
    cr_assert_not_null(warning_with(report, "'r01c2' was sampled only on cpu_core"));
    cr_assert_str_eq(shell_ok("sed -nE "
                              "'s/"
                              ".*\"pmu\":\"(cpu_\\w+)\",\"result\":\"(\\w+).*\"cpu\":([01]),.*"
                              "\"config\":\"(\\w+)\",\"config1.*/"
                              "\\1 \\2 \\3 \\4/p' log | sort -u"),
                     "cpu_atom ok 1 0xc2\ncpu_core ok 0 0x1c2\n");
}
