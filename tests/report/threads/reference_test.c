// Real traces against what trace_processor gives for perfetto-mcp's query.
#include <math.h>

#include "tests/support/shell.h"

SCRATCH_SUITE(reference);

// Every member of `expected` but the threads, whose order among equals is free.
static void assert_covers(const cJSON *actual, const cJSON *expected)
{
    const char *key = expected->string ? expected->string : "an item";
    cr_assert(actual && actual->type == expected->type, "%s is missing or of another type", key);
    if (cJSON_IsNumber(expected))
        cr_assert(fabs(actual->valuedouble - expected->valuedouble) <=
                      1e-12 * fabs(expected->valuedouble),
                  "%s is %.17g, not %.17g", key, actual->valuedouble, expected->valuedouble);
    if (cJSON_IsString(expected))
        cr_assert_str_eq(actual->valuestring, expected->valuestring);
    if (cJSON_IsArray(expected))
        cr_assert_eq(cJSON_GetArraySize(actual), cJSON_GetArraySize(expected), "%s", key);
    if (hp_equal(key, "threads"))
        return;
    int index = 0;
    for (const cJSON *item = expected->child; item; item = item->next, index++)
        assert_covers(item->string ? hp_json_get(actual, item->string)
                                   : cJSON_GetArrayItem(actual, index),
                      item);
}

static const cJSON *find_row(const cJSON *rows, const cJSON *ids)
{
    HP_EACH_JSON (row, rows)
        if (hp_json_number(row, "tid") == hp_json_number(ids, "tid") &&
            round(hp_json_number(row, "runtimeSeconds") * 1e9) == hp_json_number(ids, "runtime_ns"))
            return row;
    cr_assert_fail("no row for thread %.0f", hp_json_number(ids, "tid"));
    return NULL;
}

static void check_case(const cJSON *result, const cJSON *expected)
{
    assert_covers(result, hp_json_get(expected, "result"));
    const cJSON *rows = hp_json_get(result, "threads"), *in_order = rows->child;
    const cJSON *ids = hp_json_get(expected, "thread_ids")->child;
    HP_EACH_JSON (wanted, hp_json_get(hp_json_get(expected, "result"), "threads")) {
        const cJSON *row = find_row(rows, ids);
        assert_covers(row, wanted);
        assert_covers(hp_json_get(row, "pid"), hp_json_get(ids, "pid"));
        assert_covers(hp_json_get(row, "process"), hp_json_get(ids, "process"));
        assert_covers(hp_json_get(row, "openSlices"), hp_json_get(ids, "open_slices"));
        assert_covers(hp_json_get(in_order, "runtimeSeconds"), hp_json_get(row, "runtimeSeconds"));
        ids = ids->next;
        in_order = in_order->next;
    }
}

static void check_source(const char *name, const char *source)
{
    const cJSON *file = shell_json("cat $REFERENCE/perfetto/%s.expected.json", name);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(file, "cases")), 3);
    HP_EACH_JSON (expected, hp_json_get(file, "cases")) {
        const cJSON *envelope = shell_json("hotprof threads %s -p '%s' --json", source,
                                           hp_json_text(expected, "process_name"));
        const cJSON *result = hp_json_get(envelope, "result");
        check_case(result, expected);
        cr_assert_eq(round(hp_json_number(hp_json_get(result, "recording"), "traceSeconds") * 1e9),
                     hp_json_number(file, "trace_dur"));
    }
}

Test(reference, every_case_of_every_trace)
{
    static const char *const files[][2] = {
        {"api32_startup_warm", "perfetto-trace"},
        {"api32_startup_warm", "compressed.pftrace"},
        {"test_trace", "perfetto-trace"},
        {"test_trace", "perfetto-trace.gz"},
        {"perfetto_trace_cpu_sampling_not_scoped", "pftrace"},
        {"perfetto_android12_cpuschedstack", "pftrace"},
        {"edge_cases", "pftrace"},
    };
    require_reference();
    for (size_t i = 0; i < HP_COUNT(files); i++) {
        HP_AUTO_FREE char *path = hp_format("$REFERENCE/perfetto/%s.%s", files[i][0], files[i][1]);
        check_source(files[i][0], path);
    }
}

Test(reference, an_imported_trace_answers_as_the_file_does)
{
    require_reference();
    shell_ok("hotprof import $REFERENCE/perfetto/api32_startup_warm.perfetto-trace");
    check_source("api32_startup_warm", "last");
}

Test(reference, a_trace_far_longer_than_its_recording_gets_a_warning)
{
    require_reference();
    assert_contains(
        shell_ok("hotprof threads $REFERENCE/perfetto/perfetto_android12_cpuschedstack.pftrace"),
        "recorded for only 11.7 s of the trace's 39.4 s");
    assert_lacks(shell_ok("hotprof threads $REFERENCE/perfetto/api32_startup_warm.perfetto-trace"),
                 "recorded for only");
}
