// The HTML page, in Chromium.
#include "report/html/html.h"
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(page);

// What page_driver.js saw in page.html.
static const cJSON *browse(void)
{
    require_tool("chromium");
    const cJSON *seen = shell_json(
        "{ cat page.html; echo '<script>'; cat \"$SOURCE/tests/report/views/page_driver.js\"; "
        "echo '</script>'; } >driven.html\n"
        "chromium %s --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update --user-data-dir=browser "
        "--enable-logging=stderr --window-size=1200,900 --dump-dom \"file://$PWD/driven.html\" "
        ">dom 2>log\n"
        "grep CONSOLE log >&2 || python3 -X utf8 -c 'import re, urllib.parse\n"
        "print(urllib.parse.unquote(re.search(\"OUTCOME:(%%7B[^<]*)\", open(\"dom\").read())[1]))'",
        geteuid() ? "" : "--no-sandbox");
    assert_near(hp_json_number(seen, "requests"), 0, 0);
    cr_assert_str_eq(hp_json_text(seen, "injected"), "");
    return seen;
}

static const char *after(const cJSON *seen, const char *step, const char *part)
{
    return hp_json_text(hp_json_get(seen, step), part);
}

Test(page, zooms_searches_inverts_and_sorts)
{
    fixture_store_sample();
    shell_ok("hotprof report -o page.html && ! grep -E 'https?:|src=' page.html");
    const cJSON *seen = browse();
    assert_contains(after(seen, "opened", "boxes"),
                    "|1 main 60% own|1 worker 40% own|2 parse 40% own|");
    assert_contains(after(seen, "opened", "boxes"), "|2 memcpy 10% library|");
    assert_contains(after(seen, "opened", "text"), "kernel unseen");
    cr_assert_str_eq(
        after(seen, "zoomed", "boxes"),
        "|0 all 100% missing above|1 main 100% own above|2 parse 100% own|3 hash 75% own|");
    assert_contains(after(seen, "zoomed", "text"), "40.0% (400 ms), self 10.0% (100 ms) parse");
    cr_assert_str_eq(after(seen, "reset", "boxes"), after(seen, "opened", "boxes"));
    assert_contains(after(seen, "searched", "text"), "Matched: 45.0% (450 ms)");
    assert_contains(after(seen, "searched", "boxes"), "|3 hash 30% own match|");
    assert_lacks(after(seen, "escaped", "boxes"), "match");
    assert_contains(after(seen, "inverted", "boxes"), "|1 hash 45% own|1 dot 25% own|");
    assert_contains(after(seen, "inverted", "boxes"), "|2 parse 30% own|2 render 15% own|");
    cr_assert(hp_starts_with(after(seen, "opened", "functions"), "hash|dot|"));
    cr_assert(hp_starts_with(after(seen, "by_name", "functions"), "dot|geo::query<int>|hash|"));
    cr_assert(hp_starts_with(after(seen, "by_total", "functions"), "main|hash|"));
    cr_assert(hp_starts_with(after(seen, "by_total_again", "functions"), "memcpy|render|"));
}

Test(page, awkward_names_stay_text)
{
    fixture_store_awkward();
    shell_ok("hotprof report -o page.html");
    const cJSON *seen = browse();
    for (size_t i = 0; i < HP_COUNT(awkward_names); i++) {
        HP_AUTO_FREE char *name = hp_text_printable(awkward_names[i]);
        HP_AUTO_FREE char *label = hp_format("%s=%s", name, name);
        assert_contains(after(seen, "opened", "boxes"), name);
        assert_contains(after(seen, "opened", "functions"), name);
        assert_contains(after(seen, "opened", "text"), label);
    }
}

// `steady` doubles its share, but takes the same time.
Test(page, a_comparison_is_coloured_by_time_and_not_by_share)
{
    struct hp_run *a = fixture_run(), *b = fixture_run();
    fixture_add(a, "app", "main|steady", 300);
    fixture_add(a, "app", "main|tuned", 600);
    fixture_add(a, "app", "main|gone", 100);
    fixture_add(b, "app", "main|steady", 300);
    fixture_add(b, "app", "main|tuned", 200);
    b->cpu_seconds = 0.5;
    HP_AUTO_FREE char *before = hp_strdup(fixture_store(a));
    shell_ok("hotprof compare %s %s -o page.html", before, fixture_store(b));
    const cJSON *seen = browse();
    assert_contains(after(seen, "opened", "boxes"),
                    "|2 tuned 60% faster|2 steady 30% same|2 gone 10% faster|");
    assert_contains(after(seen, "after_only", "boxes"), "|2 steady 60% same|2 tuned 40% faster|");
    assert_contains(after(seen, "opened", "text"), "1.00 s → 500 ms (-50.0%): improved");
    cr_assert_str_eq(after(seen, "opened", "functions"), "tuned|gone");
}

Test(page, the_funnel_and_the_threads_have_bars)
{
    const cJSON *report = parse_json(
        "{\"run_id\": \"1\", \"command\": \"app\", \"labels\": {}, \"cpu_seconds\": null,"
        " \"warnings\": [], \"functions\": [], \"topdown\": {\"metrics\": ["
        "  {\"name\": \"Retiring\", \"level\": 1, \"value\": 30, \"unit\": \"% Slots\"},"
        "  {\"name\": \"Backend_Bound\", \"level\": 1, \"value\": 70, \"unit\": \"% Slots\"},"
        "  {\"name\": \"Core_Bound\", \"level\": 2, \"value\": null, \"unit\": \"% Slots\","
        "   \"reason\": \"never counted\"},"
        "  {\"name\": \"DRAM_Bound\", \"level\": 3, \"value\": 90, \"unit\": \"% Stalls\"}]},"
        " \"utilisation\": {\"window_seconds\": 2, \"thread_count\": 1, \"findings\": [],"
        "  \"threads\": [{\"name\": null, \"tid\": 7, \"run_seconds\": 1, \"cpu_pct\": 50,"
        "   \"preempted_seconds\": 0.2, \"blocked_seconds\": 0.8, \"times_scheduled\": 3,"
        "   \"longest_slice_seconds\": null}]}}");
    FILE *page = fopen("page.html", "w");
    cr_assert_not_null(page);
    hp_html_write("report", report, NULL, 0, page);
    fclose(page);
    const cJSON *seen = browse();
    cr_assert_str_eq(after(seen, "opened", "bars"),
                     "useful 30%|wasted 70%|useful 50%|wasted 10%|blocked 40%");
    assert_contains(after(seen, "opened", "text"), "never counted");
}

Test(page, a_recording_on_a_simulated_cpu_has_both)
{
    build_workload("halves.c", "");
    shell_ok("%s hotprof -o page.html ./app 300", pmusim("--cpu spr"));
    const char *text = after(browse(), "opened", "text");
    assert_contains(text, "Backend_Bound\t40.0\t% Slots");
    assert_contains(text, "Longest slice\napp\t");
    assert_lacks(text, "NaN");
    assert_lacks(text, "undefined");
}

Test(page, shows_every_note_that_the_text_shows)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main", 1000);
    for (int code = 0; code < HP_NOTE_CODE_COUNT; code++)
        hp_fix(hp_warn(&run->notes, code, "About %s.", hp_note_names[code]), "see {doctor}");
    const char *id = fixture_store(run), *text = shell_ok("hotprof report %s", id);
    const cJSON *notes = hp_json_get(shell_json("hotprof report --json"), "notes");
    shell_ok("hotprof report -o page.html");
    const char *page = after(browse(), "opened", "text");
    for (int code = 0; code < HP_NOTE_CODE_COUNT; code++) {
        HP_AUTO_FREE char *cause = hp_format("About %s.", hp_note_names[code]);
        assert_contains(text, cause);
        assert_contains(page, cause);
        cr_assert_str_eq(hp_json_text(cJSON_GetArrayItem(notes, code), "code"),
                         hp_note_names[code]);
    }
}

Test(page, a_comparison_tells_of_wall_time_that_regressed)
{
    for (int side = 0; side < 2; side++) {
        struct hp_run *run = NULL;
        for (int repeat = 0; repeat < 3; repeat++) {
            HP_AUTO(hp_run) struct hp_run *next = fixture_run();
            fixture_add(next, "app", "main", 1000);
            next->wall_seconds = 1 + side + repeat / 100.0;
            if (run)
                hp_run_add_repeat(run, next);
            else
                run = HP_MOVE(next);
        }
        setenv(side ? "B" : "A", fixture_store(run), true);
    }
    const cJSON *note = hp_json_get(shell_json("hotprof compare $A $B --json"), "notes")->child;
    cr_assert_str_eq(hp_json_text(note, "code"), "wall_time_differs");
    shell_ok("hotprof compare $A $B -o page.html");
    assert_contains(after(browse(), "opened", "text"), hp_json_text(note, "message"));
}
