// `report` on runs whose samples are known.
#include "tests/report/views/fixture.h"
#include "tests/support/random.h"

SCRATCH_SUITE(drill);

static const cJSON *function_of(const char *options)
{
    return hp_json_get(shell_json("hotprof report --json %s", options), "function");
}

static double edge(const cJSON *function, const char *side, const char *name, const char *key)
{
    return hp_json_number(row_named(hp_json_get(function, side), name), key);
}

static void check_failure(const char *options, int status, const char *message)
{
    struct outcome outcome = shell("hotprof report %s", options);
    cr_assert_eq(outcome.status, status, "%s gave %d: %s", options, outcome.status, outcome.err);
    assert_contains(outcome.err, message);
}

Test(drill, callers_and_callees_have_shares_and_call_sites)
{
    fixture_store_sample();
    const cJSON *hash = function_of("--function hash");
    assert_near(hp_json_number(hash, "total_pct"), 45, 0);
    assert_near(edge(hash, "callers", "parse", "pct"), 30, 0);
    assert_near(edge(hash, "callers", "parse", "share_pct"), 66.67, 0);
    assert_near(edge(hash, "callers", "render", "seconds"), 0.15, 0);
    assert_near(edge(hash, "callers", "render", "line"), 41, 0);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(hash, "callees")), 0);

    const cJSON *query = function_of("--function query");
    assert_near(hp_json_number(query, "self_pct"), 5, 0);
    assert_near(edge(query, "callees", "dot", "pct"), 25, 0);
    assert_near(edge(query, "callees", "dot", "line"), 61, 0);
    assert_contains(shell_ok("hotprof report -f hash"),
                    "66.7%   30.0%  300 ms  parse     app.c:21");
    assert_contains(shell_ok("hotprof report -f hash --top 1"), "and 1 more");
}

Test(drill, recursion_counts_once_and_unknown_callers_show)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main|walk|walk|walk|visit", 60);
    fixture_add(run, "app", "?|walk|walk", 40);
    fixture_store(run);
    const cJSON *walk = function_of("-f walk");
    cr_assert(hp_json_bool(walk, "recursive"));
    assert_near(hp_json_number(walk, "total_pct"), 100, 0);
    assert_near(edge(walk, "callers", "main", "share_pct"), 60, 0);
    assert_near(edge(walk, "callers", "[truncated]", "share_pct"), 40, 0);
    cr_assert_str_eq(
        shell_ok("hotprof report --tree --csv | cut -d, -f1,2,5 | xargs"),
        "depth,name,total_pct 0,main,60 1,walk,60 2,visit,60 0,[truncated],40 1,walk,40\n");
}

static double sum_of(const cJSON *rows, const char *key)
{
    double sum = 0;
    HP_EACH_JSON (row, rows)
        sum += hp_json_number(row, key);
    return sum;
}

Test(drill, on_random_stacks_the_views_agree)
{
    uint64_t seed = 3;
    struct hp_run *run = fixture_run();
    for (int i = 0; i < 300; i++) {
        char stack[256] = "main";
        for (uint64_t f = 0; (f += random_below(&seed, 4)) < 8 && strlen(stack) < 200;)
            sprintf(stack + strlen(stack), "|%sf%lu", random_below(&seed, 3) ? "" : "^", f);
        fixture_add(run, "app", stack, 1 + random_below(&seed, 9));
    }
    fixture_store(run);
    const cJSON *report = shell_json("hotprof report --json --tree --min-pct 0");
    double whole = hp_json_number(report, "samples") / 1000;
    assert_near(sum_of(hp_json_get(report, "call_tree"), "self_seconds"), whole, 1e-9);
    for (int f = 0; f < 8; f++) {
        HP_AUTO_FREE char *options = hp_format("-f f%d", f);
        const cJSON *function = function_of(options);
        const cJSON *row = row_named(hp_json_get(report, "functions"), options + 3);
        double total = hp_json_number(row, "total_seconds");
        assert_near(hp_json_number(function, "total_seconds"), total, 0);
        assert_near(sum_of(hp_json_get(function, "callers"), "seconds"), total, 1e-9);
        assert_near(sum_of(hp_json_get(function, "callees"), "seconds"),
                    total - hp_json_number(row, "self_seconds"), 1e-9);
    }
}

Test(drill, a_pruned_tree_has_the_heavy_rows_of_the_whole_one)
{
    uint64_t seed = 5;
    struct hp_run *run = fixture_run();
    for (int i = 0; i < 500; i++) {
        char stack[256] = "main";
        for (uint64_t depth = random_below(&seed, 40); depth--;)
            sprintf(stack + strlen(stack), "|%sf%lu", random_below(&seed, 3) ? "" : "^",
                    random_below(&seed, 3));
        fixture_add(run, "app", stack, 1 + random_below(&seed, 9));
    }
    fixture_store(run);
    static const char *const scopes[] = {"", "-f f1"};
    for (size_t i = 0; i < HP_COUNT(scopes); i++) {
        const char *command = "hotprof report --json --tree --top 100000";
        const cJSON *whole =
            hp_json_get(shell_json("%s %s --min-pct 0", command, scopes[i]), "call_tree");
        double weight = 0;
        HP_EACH_JSON (row, whole)
            weight += hp_json_number(row, "depth") ? 0 : hp_json_number(row, "total_seconds");
        const cJSON *pruned =
            hp_json_get(shell_json("%s %s --min-pct 1.234", command, scopes[i]), "call_tree");
        const cJSON *next = pruned->child;
        HP_EACH_JSON (row, whole) {
            if (hp_json_number(row, "total_seconds") < weight * 0.01234)
                continue;
            cr_assert(cJSON_Compare(row, next, true));
            next = next->next;
        }
        cr_assert_null(next);
        cr_assert_gt(cJSON_GetArraySize(pruned), 20);
        cr_assert_gt(cJSON_GetArraySize(whole), 10 * cJSON_GetArraySize(pruned));
    }
}

Test(drill, a_name_is_found_as_people_type_it)
{
    fixture_store_sample();
    const char *spellings[] = {
        "geo::query<int>", "geo::query",           "query", "Query", "geo::query<…>",
        "query()",         "app.c:geo::query<int>"};
    for (size_t i = 0; i < HP_COUNT(spellings); i++) {
        HP_AUTO_FREE char *options = hp_format("-f '%s'", spellings[i]);
        cr_assert_str_eq(hp_json_text(function_of(options), "name"), "geo::query<int>");
    }
    check_failure("-f qeury", 1, "did you mean 'geo::query<int>'");
    check_failure("-f rend", 1, "did you mean 'render'");
    check_failure("-f 'geo::query<long>'", 1, "no sample is in");
    check_failure("-f zzzzzz", 1, "the hottest are 'hash'");
}

Test(drill, an_ambiguous_name_is_refused_and_namesakes_are_told)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main|a::run|copy", 30);
    fixture_add(run, "app", "main|b::run|lib!copy", 70);
    fixture_store(run);
    check_failure("-f run", 2, "'a::run'");
    assert_contains(shell_ok("hotprof report -f copy"), "2 functions have this name");
    assert_near(hp_json_number(function_of("-f copy --module 'libc*'"), "total_pct"), 70, 0);
}

Test(drill, figures_of_the_whole_run_say_so_beside_a_selection)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main|build#7|lib!malloc", 700);
    fixture_add(run, "pool", "worker|build#7|lib!free", 300);
    uint32_t finding =
        hp_findings_add(&run->findings, &run->strings,
                        (struct hp_finding){HP_FINDING_ALLOCATION, .function = "build",
                                            .callee = "malloc", .samples = 1000});
    HP_EACH (sample, run->profile->samples)
        sample->finding = finding;
    fixture_store(run);

    const char *whole = shell_ok("hotprof report"), *label = "In the whole run: 1000 samples were";
    assert_contains(whole, "of CPU time, 1000 samples");
    assert_contains(whole, "  1000 samples were allocating or freeing memory. The line's hottest "
                           "stack is under malloc.");
    assert_contains(shell_ok("hotprof report -t pool"), "in all threads; these have 300 samples");
    const char *parts[] = {"report -t pool", "report -t pool --json", "report -f worker",
                           "annotate -f build -t app"};
    for (size_t i = 0; i < HP_COUNT(parts); i++)
        assert_contains(shell_ok("hotprof %s", parts[i]), label);
}

Test(drill, threads_are_chosen_by_glob_and_shares_stay_those_of_the_run)
{
    fixture_store_sample();
    const struct {
        const char *glob;
        double pct;
    } cases[] = {{"pool-*", 40}, {"pool-?", 40}, {"pool-[^1]", 5}, {"*[0-1]", 35}, {"100", 60}};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        const cJSON *report = shell_json("hotprof report --json --thread '%s'", cases[i].glob);
        assert_near(hp_json_number(hp_json_get(report, "selection"), "pct"), cases[i].pct, 0);
        assert_near(sum_of(hp_json_get(report, "functions"), "self_pct"), cases[i].pct, 0);
    }
    check_failure("--thread 'POOL*'", 1, "the run has 'app', 'pool-1', 'pool-2'");
    check_failure("--thread pool", 1, "no sampled thread");
    check_failure("--thread app -f dot", 1, "no sample is in");
    assert_contains(shell_ok("hotprof report --by thread"), "35.0%   350 ms  101  pool-1");
    cr_assert_str_eq(shell_ok("hotprof report -t pool-2 --format folded"),
                     "worker;geo::query<int> 50\n");
}

Test(drill, modules_are_listed_and_chosen)
{
    fixture_store_sample();
    assert_contains(shell_ok("hotprof report --by module"), "10.0%  100 ms  libc.so.6");
    const cJSON *report = shell_json("hotprof report --json --module libc.so.6");
    assert_near(hp_json_number(report, "function_count"), 1, 0);
    assert_near(self_pct(report, "memcpy"), 10, 0);
    cr_assert_str_eq(shell_ok("hotprof report --by module -f worker --csv | cut -d, -f1,3 | xargs"),
                     "name,self_pct app,30 libc.so.6,10\n");
    check_failure("--module libz", 1, "the run has 'app', 'libc.so.6'");
}

Test(drill, the_tree_is_pruned_and_can_start_at_a_function)
{
    fixture_store_sample();
    assert_contains(shell_ok("hotprof report --tree --min-pct 12 | cut -b25-"),
                    "├ main\n│ ├ parse\n│ │ hash\n│ └ render\n│   hash\n"
                    "└ worker\n  geo::query<int>\n  dot\n");
    cr_assert_str_eq(shell_ok("hotprof report --tree -f parse --csv | cut -d, -f1,2,5 | xargs"),
                     "depth,name,total_pct 0,parse,40 1,hash,30\n");
}

Test(drill, an_event_is_chosen_by_name)
{
    struct hp_run *run = fixture_run();
    fixture_add_to_event(run, hp_profile_add_event(run->profile, "cycles:u"), "app", "main|spin",
                         70);
    fixture_add_to_event(run, hp_profile_add_event(run->profile, "cpu/branch-misses/p"), "app",
                         "main|lib!guess", 60);
    fixture_store(run);
    const cJSON *report = shell_json("hotprof report --json");
    cr_assert_str_eq(hp_json_text(report, "event"), "cycles:u");
    const cJSON *misses = cJSON_GetArrayItem(hp_json_get(report, "events"), 2);
    assert_near(edge(misses, "modules", "libc.so.6", "samples"), 60, 0);
    report = shell_json("hotprof report --json --event branch-misses");
    assert_near(self_pct(report, "guess"), 100, 0);
    cr_assert(cJSON_IsNull(
        hp_json_get(row_named(hp_json_get(report, "functions"), "guess"), "self_seconds")));
    assert_contains(shell_ok("hotprof report -e cycles"), "cpu/branch-misses/p (60)");
    check_failure("--event cyc", 1, "it has 'cpu-clock', 'cycles:u'");
}

Test(drill, the_hottest_path_ends_at_the_kernel_and_where_time_fans_out)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main|save|lib!write|k!entry|k!sys_write|k!copy", 100);
    fixture_store(run);
    assert_contains(shell_ok("hotprof report"), "(100%): main → save → write → [kernel]\n");

    run = fixture_run();
    for (int i = 0; i < 14; i++) {
        HP_AUTO_FREE char *stack = hp_format("main|passes|pass%d|step", i);
        fixture_add(run, "app", stack, 10);
    }
    fixture_store(run);
    assert_contains(shell_ok("hotprof report"), "(100%): main → passes\n");
}

Test(drill, the_report_of_a_stored_run_is_the_one_record_gave)
{
    build_workload("halves.c", "");
    const cJSON *recorded = shell_json("hotprof record --json -o - ./app 100");
    const char *id = hp_json_text(recorded, "run_id");
    cr_assert(cJSON_Compare(recorded, shell_json("hotprof report %.8s --json", id), true));
    HP_AUTO_FREE char *advice = hp_format("hotprof annotate %.8s --function heavy", id);
    assert_contains(shell_ok("hotprof report"), advice);
    assert_lacks(shell_ok("hotprof --no-store -o - ./app 100"), "Stored as");
}
