// The first answer: the diagnosis, the user's own code, and the tables that drill down from it.
#include "profile/own_code.h"
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(diagnosis);

static const cJSON *row_at(const cJSON *report, const char *list, int index)
{
    return cJSON_GetArrayItem(hp_json_get(report, list), index);
}

static void store_library_heavy_run(void)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main#3|load#20|^std::vector<int>::resize|lib!memset", 450);
    fixture_add(run, "app", "main#3|load#20|lib!free", 50);
    fixture_add(run, "app", "main#3|load#22|k!page_fault", 60);
    fixture_add(run, "app", "main#3|load#21", 40);
    fixture_add(run, "app", "main#4|lib!qsort|compare#30|lib!strcmp", 300);
    fixture_add(run, "app", "main#4|lib!qsort", 100);
    fixture_store(run);
}

Test(diagnosis, libraries_are_charged_to_the_nearest_line_of_the_users)
{
    store_library_heavy_run();
    const cJSON *report = shell_json("hotprof report --json"),
                *first = row_at(report, "own_code", 0);
    cr_assert_str_eq(hp_json_text(first, "name"), "load");
    cr_assert_str_eq(hp_json_text(first, "calls"), "std::vector::resize");
    assert_near(hp_json_number(first, "line"), 20, 0);
    assert_near(hp_json_number(first, "pct"), 60, 0);
    assert_near(hp_json_number(first, "line_pct"), 50, 0);
    assert_near(hp_json_number(first, "self_pct"), 4, 0);
    assert_near(hp_json_number(row_named(hp_json_get(report, "own_code"), "compare"), "pct"), 30,
                0);
    assert_near(hp_json_number(row_named(hp_json_get(report, "own_code"), "main"), "pct"), 10, 0);
    assert_contains(
        hp_json_text(report, "diagnosis"),
        "60% of the CPU time is in load, mostly at app.c:20, which calls std::vector::resize.");
    const char *text = shell_ok("hotprof report");
    cr_assert(strstr(text, "is in load") < strstr(text, "Your code"));
    cr_assert(strstr(text, "Your code") < strstr(text, "memset"));
    assert_contains(text, "--function load\n");
    cr_assert_str_eq(
        hp_json_text(hp_json_get(shell_json("hotprof annotate --json"), "function"), "name"),
        "load");
}

Test(diagnosis, globs_say_which_code_is_the_users)
{
    store_library_heavy_run();
    const char *library = hp_json_text(
        row_named(hp_json_get(shell_json("hotprof report --json"), "functions"), "memset"),
        "module");
    const cJSON *report = shell_json("hotprof report --json --own ' %s ,'", library);
    cr_assert_str_eq(hp_json_text(row_at(report, "own_code", 0), "name"), "memset");
    cr_assert_null(row_named(hp_json_get(report, "own_code"), "load"));
    cr_assert_null(row_at(shell_json("hotprof report --json --own '!src/*.c'"), "own_code", 0));
    assert_contains(shell("hotprof report --own nothing.c").err,
                    "no sampled source file or module matches 'nothing.c'");
}

Test(diagnosis, own_code_goes_by_where_source_and_module_live)
{
    static const struct {
        const char *name, *file;
        enum hp_runtime runtime;
        bool is_own;
    } cases[] = {
        {"parse", "/home/a/parse.cpp", HP_RUNTIME_NATIVE, true},
        {"inflate", "", HP_RUNTIME_NATIVE, false},
        {"std::sort", "/opt/gcc/include/c++/14/bits/stl_algo.h", HP_RUNTIME_NATIVE, false},
        {"fmt::format", "/home/a/build/_deps/fmt-src/format.h", HP_RUNTIME_NATIVE, false},
        {"serde::de", "/home/a/.cargo/registry/src/serde/de.rs", HP_RUNTIME_RUST, false},
        {"tool::main", "", HP_RUNTIME_RUST, true},
        {"core::fmt::write", "", HP_RUNTIME_RUST, false},
        {"check", "/env/lib/python3.12/site-packages/mypy/checker.py", HP_RUNTIME_PYTHON, true},
        {"loads", "/env/lib/python3.12/json/__init__.py", HP_RUNTIME_PYTHON, false},
        {"render", "/srv/app.js", HP_RUNTIME_NODE, true},
        {"chunk", "/srv/node_modules/lodash/chunk.js", HP_RUNTIME_NODE, false},
    };
    HP_AUTO(hp_profile) struct hp_profile *profile = hp_profile_create();
    for (enum hp_runtime runtime = 0; runtime < HP_RUNTIME_COUNT; runtime++)
        HP_PUSH(profile->modules,
                {.path = hp_intern(&profile->strings, "app"), .evidence.runtime = runtime});
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        hp_profile_add_function(profile, (struct hp_function){cases[i].name, .file = cases[i].file,
                                                              .module = cases[i].runtime});
    hp_profile_mark_own(profile);
    for (size_t i = 0; i < HP_COUNT(cases); i++)
        cr_assert_eq(hp_profile_is_own_code(profile, i), cases[i].is_own, "%s", cases[i].name);
}

Test(diagnosis, tables_go_by_total_line_and_file)
{
    store_library_heavy_run();
    cr_assert_str_eq(
        hp_json_text(row_at(shell_json("hotprof report --sort total --json"), "functions", 1),
                     "name"),
        "load");
    const cJSON *report =
        shell_json("hotprof report --by line --sort total --function load --json");
    assert_near(hp_json_number(row_at(report, "by_line", 0), "line"), 20, 0);
    assert_near(hp_json_number(row_at(report, "by_line", 0), "total_pct"), 50, 0);
    assert_near(
        hp_json_number(row_at(shell_json("hotprof report --by line -f load --json"), "by_line", 0),
                       "self_pct"),
        4, 0);
    assert_contains(shell_ok("hotprof report --by file --csv"), "/src/app.c,,100,100,1,1,1000");
    assert_contains(shell_ok("hotprof report --by line --sort total"), "app.c:20");
}

Test(diagnosis, a_drill_down_points_to_the_notes_and_last_says_what_it_passed_over)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "?|parse", 100);
    fixture_store(run);
    assert_contains(shell_ok("hotprof report"), "Fix:");
    const char *text = shell_ok("hotprof report --tree");
    assert_lacks(text, "Fix:");
    assert_contains(text, "` has 1 note\n");
    assert_lacks(text, "not the newest");

    const char *newer = fixture_store(hp_run_create("collect", "other", "other"));
    HP_AUTO_FREE char *note =
        hp_format("not the newest: %.8s (collect of other) has no samples", newer);
    assert_contains(shell("hotprof report last -o page.html").err, note);
    assert_contains(shell_ok("hotprof annotate"), note);
    cr_assert_not_null(warning_with(shell_json("hotprof report --json"), note));
}

Test(diagnosis, the_slowest_command_of_a_build_is_named)
{
    build_workload("halves.c", "");
    write_file("Makefile",
               "FLAGS := $(foreach n,1 2 3 4 5 6 7 8 9,-Ia/long/path/that/all/share/$n)\n"
               "all: quick.o slow.o brief.o\n"
               "slow.o: ; ./app 400 $(FLAGS) slow.c $(FLAGS)\n"
               "quick.o brief.o: %.o: ; ./app 150 $(FLAGS) $*.c $(FLAGS)\n");
    const cJSON *report = shell_json("hotprof --json -o - make -s -j2"),
                *first = row_at(report, "processes", 0),
                *make = row_named(hp_json_get(report, "processes"), "make");
    assert_contains(hp_json_text(first, "command"), " slow.c ");
    assert_near(hp_json_number(first, "cpu_seconds"), 0.42, 0.04);
    assert_near(hp_json_number(first, "parent"), hp_json_number(make, "pid"), 0);
    cr_assert_geq(hp_json_number(first, "end_seconds") - hp_json_number(first, "start_seconds"),
                  0.4);
    assert_near(hp_json_number(row_at(report, "process_names", 0), "count"), 3, 0);
    assert_contains(shell_ok("hotprof report --by process"), "app 400 … slow.c …\n");
    assert_contains(shell_ok("hotprof report"), "3 processes kept");
    assert_near(hp_json_number(hp_json_get(shell_json("hotprof report --process '*slow.c*' --json"),
                                           "selection"),
                               "seconds"),
                0.4, 0.05);
}

Test(diagnosis, a_comparison_leads_with_the_users_function)
{
    store_library_heavy_run();
    HP_AUTO_FREE char *before =
        hp_strdup(hp_json_text(shell_json("hotprof report --json"), "run_id"));
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main#3|load#21", 40);
    fixture_add(run, "app", "main#4|lib!qsort|compare#30|lib!strcmp", 300);
    fixture_add(run, "app", "main#4|lib!qsort", 100);
    fixture_store(run);
    const cJSON *changes = shell_json("hotprof compare %s --json", before);
    cr_assert_eq(cJSON_GetArraySize(hp_json_get(changes, "own_code")), 1);
    assert_near(hp_json_number(row_named(hp_json_get(changes, "own_code"), "load"), "delta"), -0.56,
                1e-6);
    const char *text = shell_ok("hotprof compare %s", before);
    cr_assert(strstr(text, "  load ") && strstr(text, "  load ") < strstr(text, "memset"));
}
