// What other programs read from our files.
#include <unistr.h>

#include "tests/report/views/fixture.h"

SCRATCH_SUITE(export);

Test(export, pprof_shows_lines_inlines_threads_and_missing_time)
{
    require_tool("go");
    fixture_store_sample();
    shell_ok("hotprof report -o cpu.pprof");
    const char *top = shell_ok("go tool pprof -top -lines cpu.pprof | tr -s ' '");
    assert_contains(top, "1000ms total");
    assert_contains(top, "300ms 30.00% hash /src/app.c:31\n");
    assert_contains(top, "250ms 25.00% dot /src/app.c:71 (inline)\n");
    assert_contains(top, "250ms 25.00% geo::query<int> /src/app.c:61\n");
    assert_contains(
        shell_ok("go tool pprof -top -tagfocus thread=pool-2 -sample_index samples cpu.pprof"),
        "accounting for 50, 5.00% of 1000 total");

    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "?|leaf", 75);
    run->profile->events.items[0].kernel_unseen_weight = 25e6;
    fixture_store(run);
    top = shell_ok("hotprof report -o cpu.pprof && go tool pprof -top cpu.pprof | tr -s ' '");
    assert_contains(top, "25ms 25.00% [not sampled]");
    assert_contains(top, "75ms 75.00% [truncated]");
}

static void assert_inert(const char *text, const char *what)
{
    cr_assert_null(u8_check((const uint8_t *)text, strlen(text)), "%s is not UTF-8", what);
    cr_assert_null(strpbrk(text, "\033\a\r"), "%s has a control character", what);
    assert_contains(text, "=1+1");
}

Test(export, awkward_names_stay_text_in_every_view)
{
    fixture_store_awkward();
    const char *views[] = {"report", "report --tree", "report --by thread", "report -f main"};
    const char *formats[] = {"text", "json",    "csv",        "folded",
                             "html", "firefox", "speedscope", "svg"};
    for (size_t view = 0; view < HP_COUNT(views); view++)
        for (size_t i = 0; i < HP_COUNT(formats); i++)
            assert_inert(shell_ok("hotprof %s --format %s", views[view], formats[i]), formats[i]);
    assert_inert(shell_ok("hotprof report -f =1+1"), "a function");
    assert_inert(shell_ok("hotprof annotate -f =1+1"), "annotate");
    assert_inert(shell("hotprof report -f nothing-like-it").err, "an error");
    assert_contains(shell_ok("hotprof annotate -f '\\x1b[31mred\\x1b]0;title\\x07'"),
                    "\\x1b[31mred");

    const cJSON *report = shell_json("hotprof report --json");
    for (size_t i = 0; i < HP_COUNT(awkward_names); i++) {
        HP_AUTO_FREE char *name = hp_text_valid(awkward_names[i]);
        cr_assert_gt(self_pct(report, name), 16);
        cr_assert_str_eq(hp_json_text(hp_json_get(report, "labels"), name), name);
    }
    cr_assert_str_eq(shell_ok("hotprof report --format folded | grep -c '^main;[^;]* 10[0-5]$'"),
                     "6\n");
}

Test(export, csv_holds_no_formula_and_reads_back)
{
    fixture_store_awkward();
    cr_assert_str_eq(shell_ok("hotprof report --csv | python3 -X utf8 -c 'import csv, sys\n"
                              "for row in csv.DictReader(sys.stdin, strict=True):\n"
                              "    print(row[\"self_samples\"], row[\"name\"])'"),
                     "105 '@two\\x0d\\x0alines; here\n"
                     "104 bad\uFFFD\uFFFD utf\n"
                     "103 \\x1b[31mred\\x1b]0;title\\x07\n"
                     "102 '=1+1\n"
                     "101 </script><script>document.body.id='ran'</script><!--\n"
                     "100 say \"a\", 'b'\n"
                     "0 main\n");
}

Test(export, pprof_prints_awkward_names_as_text)
{
    require_tool("go");
    fixture_store_awkward();
    shell_ok("hotprof report -o cpu.pprof");
    assert_inert(shell_ok("go tool pprof -traces cpu.pprof"), "pprof");
    assert_inert(shell_ok("go tool pprof -comments cpu.pprof"), "pprof's comments");
}

Test(export, folded_stacks_can_start_with_the_process_and_the_thread)
{
    fixture_store_sample();
    const char *both = shell_ok("hotprof report --format folded --roots process,thread");
    assert_contains(both, "app;pool-1;worker;memcpy 100\n");
    assert_contains(both, "app;app;main;parse;hash 300\n");
    assert_contains(shell_ok("hotprof report --format folded --roots thread"),
                    "\npool-2;worker;geo::query<int> 50\n");
    cr_assert_str_eq(shell_ok("hotprof report --format folded --roots process | sed 's/^app;//'"),
                     shell_ok("hotprof report --format folded"));
    assert_contains(shell("hotprof report --roots thread").err, "goes with --format folded");
}

Test(export, import_reads_exported_runs_back_whole)
{
    build_workload("halves.c", "");
    setenv("A", fixture_store_awkward(), true);
    setenv("B", hp_json_text(shell_json("hotprof -L why=test --json -o - ./app 100"), "run_id"),
           true);
    shell_ok("hotprof export $A ${B::8} last -o runs.hprun");
    assert_contains(shell_ok("hotprof import runs.hprun --db other.db | tr -s '\\n ' ' '"),
                    "holds 2 runs, of which 2 were stored");
    shell_ok("hotprof export $B $A | gzip | hotprof import - --db other.db");
    cr_assert_eq(cJSON_GetArraySize(shell_json("hotprof list --db other.db --json")), 2);
    const char *views[] = {"$A --json", "$B --json", "$B --json --from 20ms --event wall",
                           "$B --format firefox"};
    for (size_t i = 0; i < HP_COUNT(views); i++)
        cr_assert_str_eq(shell_ok("hotprof report %s --db other.db", views[i]),
                         shell_ok("hotprof report %s", views[i]), "%s", views[i]);
    shell_ok("hotprof export $A $B --db other.db | cmp - runs.hprun");
}

Test(export, a_fault_is_named_and_nothing_is_half_done)
{
    setenv("A", fixture_store_awkward(), true);
    fixture_store_sample();
    assert_contains(shell("hotprof export $A fffffff -o runs.hprun").err, "fffffff");
    assert_contains(shell("hotprof export $A last -o runs.html").err, "holds one run");
    assert_contains(shell("hotprof export -o runs.json").err, "has no format 'json'");
    shell_ok("test -z \"$(find . -name 'runs.h*' -o -name runs.json)\"");
    shell_ok("hotprof export $A last -o runs.hprun");
    assert_contains(shell("hotprof export -o runs.hprun").err, "it is a saved run");
    assert_contains(shell("head -c -9 runs.hprun | hotprof import - --db other.db").err,
                    "after run 1: the run is damaged or cut short");
    assert_contains(shell("echo more | cat runs.hprun - | hotprof import - --db other.db").err,
                    "after run 2");
    cr_assert_eq(cJSON_GetArraySize(shell_json("hotprof list --db other.db --json")), 0);
}

Test(export, files_for_viewers_are_json_even_without_samples)
{
    for (int empty = 0; empty < 2; empty++) {
        empty ? fixture_store(fixture_run()) : fixture_store_awkward();
        cr_assert_eq(cJSON_GetArraySize(
                         hp_json_get(shell_json("hotprof export --format speedscope"), "profiles")),
                     empty ? 1 : 6);
        cr_assert_eq(cJSON_GetArraySize(
                         hp_json_get(shell_json("hotprof export --format firefox"), "threads")),
                     empty ? 1 : 6);
        shell_ok("hotprof export --format svg | python3 -c 'import sys, xml.dom.minidom as x; "
                 "x.parse(sys.stdin.buffer)'");
    }
}
