// `hotprof threads` on traces: the envelope, its additions, and bad input.
#include <zstd.h>

#include "tests/report/threads/traces.h"
#include "tests/support/report.h"

SCRATCH_SUITE(command);

#define APP TWO_SLICES AT(1, "2{" PROCESS(5, 1, "/usr/bin/app") "2{1:6 2'\033[31m=x' 3:5}}")

static const cJSON *result_of(const char *arguments)
{
    return hp_json_get(shell_json("hotprof threads %s --json", arguments), "result");
}

static double thread_count(const char *arguments)
{
    return hp_json_number(hp_json_get(result_of(arguments), "summary"), "threadsCount");
}

static void check_failure(const char *arguments, const char *code, const char *part)
{
    struct outcome outcome = shell("hotprof threads %s --json", arguments);
    const cJSON *envelope = parse_json(outcome.out), *error = hp_json_get(envelope, "error");
    cr_assert_eq(outcome.status, 1, "%s", arguments);
    cr_assert(cJSON_IsFalse(hp_json_get(envelope, "success")));
    cr_assert(cJSON_IsObject(hp_json_get(envelope, "result")) &&
              !hp_json_get(envelope, "result")->child);
    cr_assert_str_eq(hp_json_text(error, "code"), code);
    assert_contains(hp_json_text(error, "message"), part);
    assert_contains(shell("hotprof threads %s", arguments).err, part);
}

Test(command, globs_are_sqlites)
{
    write_trace("trace", APP);
    cr_assert_eq(thread_count("trace -p '*p?'"), 2);
    cr_assert_eq(thread_count("trace -p '[^a]usr/bin/ap[o-q]'"), 2);
    cr_assert_eq(thread_count("trace -p '[!a]*'"), 0);
    cr_assert_eq(thread_count("trace -p '*APP'"), 0);
}

Test(command, no_match_names_the_closest_processes)
{
    write_trace("trace", TWO_SLICES AT(1, "2{" PROCESS(5, 1, "apt") PROCESS(6, 1, "/bin/app") "}"));
    const cJSON *result = result_of("trace -p app");
    cr_assert_str_eq(hp_json_get(result, "closestProcesses")->child->valuestring, "/bin/app");
    cr_assert(warning_with(result, "/bin/app, apt"));
    write_trace("trace", TWO_SLICES);
    cr_assert(warning_with(result_of("trace -p '*'"), "process_stats"));
    cr_assert_eq(thread_count("trace"), 2);
}

Test(command, groups_by_process)
{
    write_trace("trace", APP BUNDLE(3, SWITCH(1000, 0, 6) SWITCH(1500, 6, 0)));
    const cJSON *rows = hp_json_get(result_of("trace --group-by process"), "processes");
    cr_assert_eq(cJSON_GetArraySize(rows), 1);
    cr_assert_str_eq(hp_json_text(rows->child, "process"), "/usr/bin/app");
    assert_near(hp_json_number(rows->child, "cpuPercent"), 125, 1e-9);
    cr_assert_eq(hp_json_number(rows->child, "cpusUsed"), 2);
    cr_assert_eq(hp_json_number(rows->child, "threadsCount"), 2);
}

Test(command, every_format_keeps_names_as_text)
{
    write_trace("trace", APP);
    assert_contains(shell_ok("hotprof threads trace"), "\\x1b[31m=x");
    assert_contains(shell_ok("hotprof threads trace --csv"), "t5,true,5,5,/usr/bin/app,1e-06,50,");
    assert_contains(shell_ok("hotprof threads trace --format html"),
                    "\"process\":\"/usr/bin/app\"");
    assert_lacks(shell_ok("hotprof threads trace -p none --format html"),
                 "\"process\":\"/usr/bin/app\"");
}

Test(command, reads_every_compression_and_pipes)
{
    HP_AUTO_VEC byte_list plain = encode_trace(APP);
    uint8_t squeezed[1024];
    size_t size = ZSTD_compress(squeezed, sizeof(squeezed), plain.items, plain.count, 1);
    HP_AUTO_VEC byte_list wrapped = {0};
    append_packet(&wrapped, 133, squeezed, size);
    write_bytes("packets", wrapped);
    write_bytes("whole", (byte_list){squeezed, size, size});
    write_bytes("plain", plain);
    shell_ok("(head -c 20 plain | gzip; tail -c +21 plain | gzip) >joined");
    static const char *const sources[] = {"packets", "whole", "joined", "<(gzip <packets)",
                                          "- <plain"};
    for (size_t i = 0; i < HP_COUNT(sources); i++) {
        const cJSON *result = result_of(sources[i]);
        cr_assert_eq(cJSON_GetArraySize(hp_json_get(result, "threads")), 2, "%s", sources[i]);
        cr_assert_null(warning_with(result, ""));
    }
}

Test(command, each_failure_has_its_code_and_cause)
{
    write_trace("trace", APP);
    write_trace("local", BUNDLE(0, "5:3" SWITCH(1, 0, 5)));
    shell_ok("seq 1000 >prose; gzip -k prose; head -c 9 trace >stub; (cat trace; head -c 99 "
             "/dev/zero) >mixed");
    check_failure("missing.pftrace -p ''", "FILE_NOT_FOUND", "No such file");
    check_failure("0123abcd", "FILE_NOT_FOUND", "0123abcd");
    check_failure(".", "CONNECTION_FAILED", "Is a directory");
    check_failure("prose", "CONNECTION_FAILED", "not a Perfetto trace");
    check_failure("prose.gz", "CONNECTION_FAILED", "not a Perfetto trace");
    check_failure("/dev/zero", "CONNECTION_FAILED", "not a Perfetto trace");
    check_failure("stub", "CONNECTION_FAILED", "truncated within its first packet");
    check_failure("mixed", "CONNECTION_FAILED", "corrupt after 2 packets");
    check_failure("local", "CONNECTION_FAILED", "local or unknown clock");
    check_failure("trace -p ''", "INVALID_PARAMETERS", "non-empty");
    check_failure("trace --group-by cpu", "INVALID_PARAMETERS", "group_by");
}

Test(command, a_trace_with_little_in_it_says_why)
{
    write_trace("trace", APP);
    write_trace("unscheduled", AT(1, "2{" PROCESS(5, 1, "app") "}"));
    shell_ok("touch empty; head -c -3 trace >cut; gzip <trace | head -c -4 >cut.gz");
    cr_assert(warning_with(result_of("empty -p '*'"), "is empty"));
    cr_assert(warning_with(result_of("unscheduled -p '*'"), "no scheduling data"));
    cr_assert(warning_with(result_of("cut"), "truncated"));
    cr_assert(warning_with(result_of("cut.gz"), "truncated"));
    cr_assert_eq(thread_count("cut"), 2);
    cr_assert_eq(shell("hotprof threads empty").status, 1);
    assert_contains(shell("hotprof import unscheduled").err, "no scheduling data");
}

Test(command, stops_at_each_limit)
{
    shell_ok("python3 -c \"import gzip; open('bomb', 'wb').write(gzip.compress("
             "(b'\\n\\x7f\\x22\\x7d' + bytes(125)) * 10000) * 400)\"");
    check_failure("bomb", "CONNECTION_FAILED", "expands past the limit");
    shell_ok("printf '\\n\\xff\\xff\\xff\\xff\\x0f' | gzip >huge");
    check_failure("huge", "CONNECTION_FAILED", "larger than the limit");

    HP_AUTO_VEC byte_list trace = encode_trace(APP);
    for (int level = 0; level < 2; level++) {
        uint8_t squeezed[1024];
        size_t size = ZSTD_compress(squeezed, sizeof(squeezed), trace.items, trace.count, 1);
        trace.count = 0;
        append_packet(&trace, 133, squeezed, size);
    }
    write_bytes("nested", trace);
    check_failure("nested", "CONNECTION_FAILED", "nested");
}

Test(command, an_imported_trace_has_its_threads_as_its_table)
{
    write_trace("app.pftrace", APP);
    assert_contains(shell("hotprof report app.pftrace").err, "hotprof import FILE");
    assert_contains(shell_ok("hotprof import app.pftrace --csv"), "\nt5,5,5,/usr/bin/app,true,");
    assert_contains(shell("hotprof compare last last").err, "both need samples");
}
