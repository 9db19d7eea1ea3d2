// Text, pprof and compressed files, as people have them.
#include <fcntl.h>

#include "base/files.h"
#include "measure/import/mapped.h"
#include "tests/support/random.h"
#include "tests/support/report.h"

static void enter_with_samples(void)
{
    scratch_enter();
    shell_ok("cp $SOURCE/tests/measure/import/samples/* .");
}

TestSuite(formats, .init = enter_with_samples, .fini = scratch_leave);

#define IMPORT "hotprof import --no-store --json "

static const char *const samples[] = {"script.txt", "stacks.folded", "ftrace.txt"};

static void assert_script(const cJSON *report)
{
    assert_near(hp_json_number(report, "samples"), 3, 0);
    assert_near(hp_json_number(report, "cpu_seconds"), 0.004, 0);
    assert_near(self_pct(report, "add"), 50, 0);
    assert_near(total_pct(report, "sum"), 50, 0);
    assert_near(total_pct(report, "Parser::operator()"), 25, 0);
    assert_near(total_pct(report, "main"), 75, 0);
    assert_near(quality_pct(report, "truncated_pct"), 25, 0);
    assert_near(quality_pct(report, "unnamed_pct"), 25, 0);
    cr_assert(row_named(hp_json_get(report, "modules"), "app"));
}

Test(formats, perf_script_keeps_events_threads_times_and_inlined_calls)
{
    const cJSON *report = shell_json("hotprof import --json script.txt");
    assert_script(report);
    cr_assert_str_eq(hp_json_text(hp_json_get(report, "labels"), "hostname"), "far");
    assert_near(self_pct(shell_json("hotprof report --json -e page-faults"), "memcpy@plt"), 100, 0);
    cr_assert_str_eq(shell_ok("hotprof report --thread 'Web Content' --format folded"),
                     "main;Parser::operator();clear_page 1\n");
    cr_assert_str_eq(shell_ok("hotprof report --from 3ms --format folded"),
                     "[truncated];[libz.so.1] 1\n");
}

Test(formats, each_choice_of_fields_gives_what_the_recording_does)
{
    require_tool("perf");
    build_workload("halves.c", "-O1 -g -fno-omit-frame-pointer");
    shell_ok("perf record -q -N -e cpu-clock -F 999 -g --sample-cpu ./app 100");
    const cJSON *whole = shell_json(IMPORT "perf.data");
    static const char *const choices[] = {"", "--header -F +pid,+misc --ns --show-task-events",
                                          "-F comm,ip,sym", "-F comm,tid,period,event,ip,sym,dso",
                                          "-G -F comm,time,period,ip,sym"};
    for (size_t i = 0; i < HP_COUNT(choices); i++) {
        const cJSON *text = shell_json("perf script %s | " IMPORT "-", choices[i]);
        assert_near(hp_json_number(text, "samples"), hp_json_number(whole, "samples"), 0);
        assert_near(self_pct(text, "heavy"), self_pct(whole, "heavy"), 0.01);
        cr_assert_null(warning_with(text, "left out;"), "%s", choices[i]);
    }
    const cJSON *packed = shell_json("xz -1 <perf.data | " IMPORT "-");
    assert_near(self_pct(packed, "heavy"), self_pct(whole, "heavy"), 0);
}

Test(formats, folded_stacks_have_shares_and_no_seconds)
{
    const cJSON *report = shell_json(IMPORT "stacks.folded");
    assert_near(self_pct(report, "std::map<int, int>::find"), 50, 0);
    assert_near(total_pct(report, "parse"), 60, 0);
    assert_near(self_pct(report, "write"), 20, 0);
    assert_near(self_pct(report, "core::sum"), 15, 0);
    assert_near(quality_pct(report, "truncated_pct"), 5, 0);
    cr_assert_str_eq(hp_json_text(row_named(hp_json_get(report, "functions"), "draw"), "file"),
                     "ui/view.py");
    cr_assert(cJSON_IsNull(hp_json_get(report, "cpu_seconds")));
}

static void assert_threads(const char *file)
{
    const cJSON *rows = hp_json_get(
        hp_json_get(shell_json("hotprof threads --json %s", file), "result"), "threads");
    const cJSON *game = cJSON_GetArrayItem(rows, 0), *io = cJSON_GetArrayItem(rows, 1);
    cr_assert_eq(cJSON_GetArraySize(rows), 2, "%s", file);
    cr_assert_str_eq(hp_json_text(io, "threadName"), "io [1]-a b");
    assert_near(hp_json_number(game, "runtimeSeconds"), 0.45, 1e-6);
    assert_near(hp_json_number(game, "preemptedSeconds"), 0.05, 1e-6);
    assert_near(hp_json_number(io, "runtimeSeconds"), 0.15, 1e-6);
    assert_near(hp_json_number(io, "blockedSeconds"), 0.1, 1e-6);
}

Test(formats, ftrace_text_in_each_tools_form)
{
    assert_threads("ftrace.txt -p game");
    shell_ok("sed -E 's/ \\([ 0-9-]+\\)//; s/\\] [d.2]{5}/]/' ftrace.txt >bare\n"
             "(echo cpus=2; sed -E 's/(prev|next)_comm=//g; s/ (prev|next)_pid=/:/g;"
             "s/(prev|next)_prio=120/[120]/g; s/prev_state=//' bare) >trace-cmd\n"
             "python3 -c \"import sys, zlib; sys.stdout.buffer.write(b'capturing trace... done\\n"
             "TRACE:\\n' + zlib.compress(open('ftrace.txt', 'rb').read()))\" >atrace");
    assert_threads("bare");
    assert_threads("trace-cmd");
    assert_threads("atrace");
    assert_contains(shell_ok("sed '5i CPU:0 [LOST 12 EVENTS]' ftrace.txt | hotprof threads -"),
                    "at least 12");
}

Test(formats, how_a_text_was_saved_changes_nothing)
{
    static const char *const filters[] = {"gzip",
                                          "xz",
                                          "zstd",
                                          "sed 's/$/\\r/'",
                                          "tr '\\n' '\\r'",
                                          "sed G",
                                          "grep .",
                                          "expand",
                                          "sed 's/^\\s*//; s/$/  /'",
                                          "head -c -1",
                                          "iconv -f UTF-8 -t UTF-16 | gzip",
                                          "sed '1s/^/\\xef\\xbb\\xbf/'"};
    require_tool("zstd");
    for (size_t i = 0; i < HP_COUNT(samples); i++) {
        const char *clean = shell_ok("hotprof import --no-store - <%s", samples[i]);
        for (size_t j = 0; j < HP_COUNT(filters); j++)
            cr_assert_str_eq(
                shell_ok("<%s %s | hotprof import --no-store -", samples[i], filters[j]), clean,
                "%s, %s", samples[i], filters[j]);
    }
}

Test(formats, damage_is_told_and_gives_no_wrong_name)
{
    const cJSON *cut = shell_json("sed '/sum.isra/q' script.txt | head -c -35 | " IMPORT "-");
    cr_assert(warning_with(cut, "is truncated"));
    assert_near(hp_json_number(cut, "samples"), 1, 0);
    cr_assert(warning_with(shell_json("sed '3i oh dear' stacks.folded | " IMPORT "-"), "line 3"));
    cr_assert(
        warning_with(shell_json("gzip <ftrace.txt | head -c -9 | " IMPORT "-"), "is truncated"));
    static const char *const refused[][2] = {
        {"echo 'a;b 1,234'", "'1,234' is not a plain count"},
        {"echo 'a;b 1 2'", "two counts"},
        {"yes 'a;b 4611686018427387904'", "add up to more"},
        {"sed -E 's/100\\.([0-9]+):/100\\1:/' ftrace.txt", "not in seconds"},
        {"hotprof import --no-store script.txt --format pprof | head -c -20", "truncated"},
        {"yes", "none of the known"},
        {"yes | gzip -1", "none of the known"},
        {"(printf PERFILE2; yes)", "header is corrupt"},
        {"(yes 'a;b 1' | head -300; yes)", "not in its format"},
    };
    for (size_t i = 0; i < HP_COUNT(refused); i++)
        assert_contains(shell("%s | hotprof import -", refused[i][0]).err, refused[i][1]);
}

Test(formats, counts_of_perf_stat_are_not_taken_for_a_short_recording)
{
    require_tool("perf");
    shell_ok("perf stat record -e task-clock true");
    assert_contains(shell("hotprof import perf.data").err,
                    "`perf stat record`, which takes counts");
}

Test(formats, pprof_of_our_own_comes_back_whole)
{
    shell_ok("hotprof import script.txt -o out.pb.gz");
    assert_script(shell_json("hotprof import --json out.pb.gz"));
    assert_contains(shell_ok("hotprof report --by thread"), "Web Content");
    assert_script(shell_json("gzip -d <out.pb.gz | " IMPORT "-"));
}

Test(formats, pprof_from_go_has_the_figures_that_go_gives)
{
    require_tool("go");
    shell_ok("go run $SOURCE/tests/measure/import/workloads/profiled.go");
    const cJSON *cpu = shell_json(IMPORT "cpu.pprof"), *heap = shell_json(IMPORT "heap.pprof");
    const char *theirs =
        shell_ok("go tool pprof -top cpu.pprof | awk '$6 == \"main.spin\" {print $5}'");
    assert_near(total_pct(cpu, "main.spin"), strtod(theirs, NULL), 0.06);
    cr_assert_gt(total_pct(cpu, "main.spin"), 50);
    assert_near(hp_json_number(cpu, "cpu_seconds"), hp_json_number(cpu, "samples") / 100, 1e-6);
    cr_assert_str_eq(hp_json_text(heap, "event"), "inuse_space/bytes");
    cr_assert_gt(self_pct(heap, "main.hoard"), 80);
    cr_assert(cJSON_IsNull(hp_json_get(heap, "cpu_seconds")));
    cr_assert_null(warning_with(heap, "perf record"));
}

Test(formats, a_mapped_file_may_grow_but_not_shrink)
{
    shell_ok("seq 10000 >file");
    HP_AUTO_FD int fd = open("file", O_RDWR);
    HP_SCOPED(hp_mapped_deinit) struct hp_mapped mapped = {0};
    assert_ok(hp_mapped_add(&mapped, fd));
    shell_ok("echo more >>file");
    assert_ok(hp_mapped_check(&mapped));
    cr_assert_eq(ftruncate(fd, 0), 0);
    cr_assert_eq(mapped.files.items->next[20000], 0);
    HP_AUTO(hp_error) struct hp_error *error = hp_mapped_check(&mapped);
    assert_contains(error->message, "changed while");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

Test(formats, no_damage_upsets_a_reader)
{
    shell_ok("hotprof import script.txt --format pprof | gzip -d >pprof");
    uint64_t seed = 1;
    for (size_t i = 0; i <= HP_COUNT(samples); i++) {
        size_t size;
        HP_AUTO_FREE char *whole = hp_read_file(&size, "%s", i ? samples[i - 1] : "pprof");
        for (int round = 0; round < 500; round++) {
            size_t kept = round % 4 ? size : 1 + random_below(&seed, size);
            HP_AUTO_FREE uint8_t *bytes = hp_memdup(whole, kept);
            for (uint64_t changes = random_below(&seed, 6); changes; changes--)
                bytes[random_below(&seed, kept)] = whole[random_below(&seed, size)];
            cr_assert_eq(LLVMFuzzerTestOneInput(bytes, kept), 0);
        }
    }
}
