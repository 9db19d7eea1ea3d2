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
    const char *formats[] = {"text", "json", "csv", "folded", "html"};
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
