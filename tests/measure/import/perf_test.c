// `hotprof import` on what this machine's perf records.
#include "tests/support/report.h"

SCRATCH_SUITE(perf);

#define RECORD "perf record -q -e cpu-clock -F 999 "

static void prepare(void)
{
    require_tool("perf");
    build_workload("halves.c", "-O1 -g -fno-omit-frame-pointer -Wl,--build-id");
}

static void assert_halves(const cJSON *report)
{
    assert_near(total_pct(report, "heavy"), 60, 8);
    assert_near(total_pct(report, "light"), 40, 8);
    cr_assert_gt(total_pct(report, "main"), 92);
}

Test(perf, stack_dumps_give_the_samples_that_perf_counts)
{
    prepare();
    shell_ok(RECORD "--call-graph dwarf ./app 300");
    const cJSON *report = shell_json("hotprof import perf.data --json -L build=old");
    assert_halves(report);
    double samples = strtod(shell_ok("perf script -G -F period | wc -l"), NULL);
    assert_near(hp_json_number(report, "samples"), samples, 0);
    assert_near(hp_json_number(report, "cpu_seconds"), samples / 999, 0.001);
    cr_assert_lt(quality_pct(report, "truncated_pct"), 5);
    assert_contains(hp_json_text(row_named(hp_json_get(report, "functions"), "heavy"), "file"),
                    "halves.c");
    assert_contains(shell_ok("hotprof list -p app -L build=old --json"),
                    hp_json_text(report, "run_id"));
}

Test(perf, call_chains_compression_and_pipes)
{
    prepare();
    assert_halves(shell_json(RECORD "-g ./app 300 && hotprof import --json <(cat perf.data)"));
    assert_halves(
        shell_json(RECORD "-z --call-graph dwarf ./app 300 && hotprof import --json - <perf.data"));
    assert_halves(shell_json(RECORD "--call-graph dwarf -o - ./app 300 | hotprof import --json -"));
}

// A compiler has thousands of sampled addresses, which shards walk and blame.
Test(perf, a_flat_profile_is_the_same_on_one_cpu)
{
    prepare();
    shell_ok("perf record -q -e cpu-clock -F 4000 -m 1024 --call-graph dwarf -- "
             "g++ -O1 -c \"$WORKLOADS/logs.cpp\"");
    const char *annotate = "hotprof import -o report.txt perf.data 2>/dev/null && "
                           "hotprof report --format folded 2>/dev/null && "
                           "hotprof annotate --top 0 2>/dev/null | grep 0x";
    shell_ok("(%s) >all && taskset -c 0 sh -c '%s' >one && cmp all one", annotate, annotate);
    cr_assert_gt(hp_json_number(shell_json("hotprof report --json"), "samples"), 1100);
}

Test(perf, a_directory_of_parts)
{
    prepare();
    assert_halves(
        shell_json(RECORD "--threads -z -g ./app 300 && hotprof import --json perf.data"));
    assert_contains(shell("hotprof import perf.data/data").err, "the whole directory");
}

Test(perf, a_rebuilt_file_is_never_used)
{
    prepare();
    shell_ok(RECORD "-o cached.data ./app 100 && " RECORD "-B -o inode.data ./app 100");
    cr_assert_gt(self_pct(shell_json("hotprof import --json inode.data"), "heavy"), 40);
    // perf links the file into its cache, so that gets a copy of its own. The inode stays.
    shell_ok(
        "for kept in $(find .debug -samefile app); do rm $kept; cp app $kept; done; sleep 0.02; "
        "cc -O1 -g -I$SOURCE -Dheavy=impostor $WORKLOADS/halves.c -o new && cat new >app");
    cr_assert_gt(self_pct(shell_json("hotprof import --json cached.data"), "heavy"), 40);

    shell_ok("rm -r .debug");
    for (int i = 0; i < 2; i++) {
        const cJSON *report = shell_json("hotprof import --json %s.data", i ? "inode" : "cached");
        cr_assert(!self_pct(report, "heavy") && !self_pct(report, "impostor"));
        cr_assert_gt(self_pct(report, "[app]"), 80);
        cr_assert(warning_with(report, "unnamed, in app"));
    }
}

Test(perf, kernel_names_need_the_same_addresses)
{
    unsetenv("XDG_CACHE_HOME");
    require_root();
    require_tool("perf");
    shell_ok(RECORD "dd if=/dev/urandom of=/dev/null bs=1M count=40 2>/dev/null");
    // From perf's copy of the table, from the running kernel, and from our own copy of that.
    for (int i = 0; i < 3; i++) {
        const cJSON *report = shell_json("hotprof import --json perf.data; rm -rf .debug");
        cr_assert_gt(hp_json_number(row_named(hp_json_get(report, "modules"), "[kernel.kallsyms]"),
                                    "self_pct"),
                     70);
        cr_assert_lt(self_pct(report, "[kernel.kallsyms]"), 5);
    }
    shell_ok("test $(stat -c %%a .cache/hotprof/kallsyms) = 600");
    // As after a reboot: the reference symbol is no longer where it was.
    shell_ok("LC_ALL=C sed -i 's/\\(kallsyms]_s\\?\\)text/\\1none/' perf.data");
    cr_assert_gt(self_pct(shell_json("hotprof import --json perf.data"), "[kernel.kallsyms]"), 70);
}

Test(perf, a_truncated_file_gives_what_it_holds)
{
    prepare();
    shell_ok(RECORD
             "--call-graph dwarf ./app 300 && size=$(stat -c %%s perf.data) && "
             "head -c $((size / 2)) perf.data >half && head -c $((size - 900)) perf.data >most");
    double all = hp_json_number(shell_json("hotprof import --json perf.data"), "samples");
    const cJSON *half = shell_json("hotprof import --json half"),
                *most = shell_json("hotprof import --json most");
    assert_near(hp_json_number(half, "samples"), all / 2, 5);
    assert_near(hp_json_number(most, "samples"), all, 0);
    assert_contains(hp_json_text(half, "event"), "cpu-clock");
    cr_assert(warning_with(half, "only the start") && warning_with(most, "every sample is there"));
}

Test(perf, other_files_get_a_clear_error)
{
    shell_ok(": >empty; echo hello >text; gzip -k text; mkdir folder; printf PERFILE2 >short; "
             "printf 2ELIFREP%%0200d 0 >swapped; printf PERFILE2%%0200d 0 >garbage");
    static const char *const causes[][2] = {
        {"empty", "it is empty"},
        {"text", "none of the known formats"},
        {"text.gz", "none of the known formats"},
        {"folder", "directory"},
        {"absent", "No such file"},
        {"short", "truncated inside its header"},
        {"swapped", "big-endian"},
        {"garbage", "header is corrupt"},
        {".bin/hotprof", "a program"},
    };
    for (size_t i = 0; i < HP_COUNT(causes); i++) {
        struct outcome outcome = shell("hotprof import %s", causes[i][0]);
        cr_assert_eq(outcome.status, 1);
        assert_contains(outcome.err, causes[i][0]);
        assert_contains(outcome.err, causes[i][1]);
    }
}
