// format_1/ holds what release 76893f9 made, and what it answered. Never make it again.
#include "tests/support/report.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(format_1);

static void take_copy(void)
{
    shell_ok("cp \"$SOURCE\"/tests/store/format_1/* .");
    setenv("HOTPROF_DB", "runs.db", true);
}

// Objects may have gained members.
static void assert_kept(const cJSON *old, const cJSON *new, const char *command, const char *key)
{
    cr_assert(new, "%s: \"%s\" is gone", command, key);
    if (cJSON_IsObject(old)) {
        for (const cJSON *item = old->child; item; item = item->next)
            assert_kept(item, hp_json_get(new, item->string), command, item->string);
    } else if (cJSON_IsArray(old)) {
        cr_assert_eq(cJSON_GetArraySize(old), cJSON_GetArraySize(new), "%s: %s", command, key);
        for (int i = 0; i < cJSON_GetArraySize(old); i++)
            assert_kept(cJSON_GetArrayItem(old, i), cJSON_GetArrayItem(new, i), command, key);
    } else {
        cr_assert(cJSON_Compare(old, new, true), "%s: \"%s\" has changed", command, key);
    }
}

Test(format_1, a_database_and_a_saved_run_give_the_same_answers)
{
    take_copy();
    const cJSON *answers = shell_json("cat answers.json");
    cr_assert_eq(cJSON_GetArraySize(answers), 20);
    HP_EACH_JSON (item, answers) {
        const char *command = hp_json_text(item, "command");
        assert_kept(hp_json_get(item, "answer"), shell_json("hotprof %s", command), command, "");
    }
}

Test(format_1, old_runs_have_no_times_and_live_beside_new_ones)
{
    take_copy();
    const char *id =
        hp_json_text(shell_json("hotprof list --last 0 -L case=plain --json")->child, "run_id");
    static const char *const commands[] = {"report", "threads", "annotate -f heavy"};
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        struct outcome outcome = shell("hotprof %s %s --to 50ms", commands[i], id);
        cr_assert_neq(outcome.status, 0);
        assert_contains(outcome.err, "no times");
    }
    build_workload("halves.c", "");
    assert_contains(shell_ok("hotprof ./app 100 && hotprof compare %s last", id), "total CPU time");
    cr_assert_eq(cJSON_GetArraySize(shell_json("hotprof list --last 0 --json")), 11);
}

Test(format_1, a_benchmark_binary_runs_with_the_library_of_today)
{
    take_copy();
    // The binary was built without a sanitizer, so that one cannot come first.
    const cJSON *result = shell_json(
        "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_LIBRARY_PATH=$BUILD/bench "
        "hotprof bench --json --time 500ms --filter plain ./benchmark");
    const cJSON *row = row_named(hp_json_get(result, "benchmarks"), "plain");
    assert_near(hp_json_number(row, "median_ns"), 50000, 2500);
}
