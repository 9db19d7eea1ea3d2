// Recordings from real processors. The counts are those that perf reports.
#include "base/files.h"
#include "tests/measure/import/recording.h"
#include "tests/support/random.h"
#include "tests/support/report.h"

SCRATCH_SUITE(hardware);

#define KERNEL HP_KERNEL_PATH

static const struct expected_event {
    const char *file, *event;
    int samples;
    struct {
        const char *name;
        int samples;
    } modules[4];
} expected[] = {
    {"skx-pebs-load-latency",
     "MEM_TRANS_RETIRED.LOAD_LATENCY:ldlat=64:precise=2:mh:mg:pinned",
     14,
     {{KERNEL, 9}, {"borglet", 2}, {"machdocd", 1}, {"mmanager", 1}}},
    {"hsw-pebs-lost-samples",
     "cycles:pp",
     97,
     {{KERNEL, 63}, {"ld-2.23.so", 22}, {"libc-2.23.so", 6}}},
    {"hsw-pebs-lost-samples",
     "instructions:pp",
     80,
     {{KERNEL, 46}, {"ld-2.23.so", 29}, {"libc-2.23.so", 5}}},
    {"hsw-pebs-lost-samples",
     "branch-instructions:pp",
     14,
     {{KERNEL, 7}, {"ld-2.23.so", 6}, {"libc-2.23.so", 1}}},
    {"snb-callchains",
     "cycles",
     1768,
     {{"chrome", 1000},
      {KERNEL, 646},
      {"libpthread-2.15.so", 27},
      {"libglib-2.0.so.0.3400.3", 21}}},
    {"skx-pipe-group", "cycles:u", 11, {{"ld-linux-x86-64.so.2", 10}, {"[unknown]", 1}}},
    {"skx-pipe-group", "instructions:u", 10, {{"ld-linux-x86-64.so.2", 9}, {"[unknown]", 1}}},
    {"rpl-hybrid", "cpu_core/cycles:ppp/", 7, {{KERNEL, 7}}},
    {"rpl-hybrid", "cpu_atom/cycles:ppp/", 0, {{0}}},
    {"zen4-branch-stack", "rc4", 8, {{KERNEL, 8}}},
    {"zen2-zstd-dwarf", "cycles", 34, {{"vector_static_gcc_v9.1.0", 23}, {KERNEL, 11}}},
    {"cml-pipe-zstd2", "cycles:P", 547, {{0}}},
};

Test(hardware, samples_per_event_and_module)
{
    require_reference();
    for (const struct expected_event *row = expected; row < expected + HP_COUNT(expected); row++) {
        const cJSON *report =
            shell_json("hotprof import --json --event '%s' $REFERENCE/perfdata/%s.data", row->event,
                       row->file);
        assert_near(hp_json_number(row_named(hp_json_get(report, "events"), row->event), "samples"),
                    row->samples, 0);
        for (size_t i = 0; i < HP_COUNT(row->modules) && row->modules[i].name; i++)
            assert_near(
                hp_json_number(row_named(hp_json_get(report, "modules"), row->modules[i].name),
                               "samples"),
                row->modules[i].samples, 0);
        // None of their files or kernels is here, so any name would be a wrong one.
        if (row->samples)
            assert_near(quality_pct(report, "unnamed_pct") + quality_pct(report, "lost_pct"), 100,
                        0.02);
        cr_assert(cJSON_IsNull(hp_json_get(report, "cpu_seconds")));
        cr_assert_null(warning_with(report, "file is truncated"));
    }
}

static int by_value(const void *left, const void *right)
{
    return HP_ORDER(*(const double *)left, *(const double *)right);
}

Test(hardware, pebs_latencies_and_levels_outlive_the_store)
{
    require_reference();
    shell_ok("hotprof import $REFERENCE/perfdata/skx-pebs-load-latency.data");
    const cJSON *memory = hp_json_get(shell_json("hotprof report --json"), "memory");
    HP_AUTO_FREE char *sources = hp_json_print(hp_json_get(memory, "sources"), false);
    cr_assert_str_eq(sources, "{\"l1\":4,\"fill_buffer\":5,\"l2\":1,\"l3\":4}");
    assert_near(hp_json_number(memory, "locked"), 2, 0);
    assert_near(hp_json_number(memory, "tlb_misses"), 1, 0);
    cr_assert(hp_json_bool(memory, "filtered") && !hp_json_get(memory, "branches"));

    double wanted[] = {225, 96, 71, 70, 92, 77, 240, 70, 117, 81, 80, 89, 249, 168};
    qsort(wanted, HP_COUNT(wanted), sizeof(*wanted), by_value);
    size_t left = HP_COUNT(wanted);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(memory, "lines")), (int)left);
    for (const cJSON *line = hp_json_get(memory, "lines")->child; line && left; line = line->next)
        assert_near(hp_json_number(line, "mean_latency_cycles"), wanted[--left], 0);
    assert_contains(shell_ok("hotprof report"), "123.2 cycles on average, 249 at most");
}

Test(hardware, damage_gives_a_run_or_an_error)
{
    static const char *const files[] = {"hsw-pebs-lost-samples", "skx-pipe-group", "rpl-hybrid",
                                        "zen2-zstd-dwarf"};
    uint64_t seed = 4;
    int runs = 0, errors = 0;
    for (int trial = 0; trial < 600; trial++) {
        size_t size = 0;
        HP_AUTO_FREE char *bytes = hp_read_file(&size, "%s/perfdata/%s.data", require_reference(),
                                                files[trial % HP_COUNT(files)]);
        cr_assert(bytes);
        for (uint64_t left = random_below(&seed, 12); left; left--)
            bytes[random_below(&seed, left % 3 ? size : 600)] = random_next(&seed);
        HP_AUTO(hp_run) struct hp_run *run = NULL;
        HP_AUTO(hp_error)
        struct hp_error *error =
            import_bytes(bytes, trial % 5 ? size : 1 + random_below(&seed, size), &run);
        cr_assert(error ? *error->message && !run : run && run->profile->events.count);
        runs += !error;
        errors += !!error;
    }
    cr_assert(runs > 100 && errors > 50, "%d runs, %d errors", runs, errors);
}

Test(hardware, what_a_file_cannot_say_is_null)
{
    require_reference();
    const cJSON *quality = hp_json_get(
        shell_json("hotprof import --json \"$REFERENCE/perfdata/skx-pipe-group.data\""), "quality");
    cr_assert(cJSON_IsNull(hp_json_get(quality, "unsampled_pct")));
    cr_assert(cJSON_IsNull(hp_json_get(quality, "kernel_unseen_pct")));
    cr_assert_eq(hp_json_number(quality, "lost_pct"), 0);
}
