// Writes pages of real and of made runs, which tests/browser/ then uses in Chromium and Firefox.
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(page);

static void write_report(const char *name, const char *id)
{
    shell_ok("hotprof report %s -o %s.json && hotprof report %s -o %s.html", id, name, id, name);
}

static void write_comparison(const char *name, struct hp_run *a, struct hp_run *b)
{
    HP_AUTO_FREE char *before = hp_strdup(fixture_store(a));
    shell_ok("hotprof compare %s %s -o %s.html", before, fixture_store(b), name);
}

static struct hp_run *with_every_note(void)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "app", "main", 1000);
    run->profile->events.items[0].kernel_unseen_weight = 250e6;
    for (int code = 0; code < HP_NOTE_CODE_COUNT; code++)
        hp_fix(hp_warn(&run->notes, code, "About %s.", hp_note_names[code]), "see {doctor}");
    return run;
}

// 60% is at the end of a deep stack, under a long name. The rest is in 2,000 functions.
static struct hp_run *with_thin_frames(void)
{
    struct hp_run *run = fixture_run();
    HP_AUTO_FREE char *deep = hp_strdup("main");
    for (int i = 0; i < 40; i++)
        hp_append(&deep, "|level_%d", i);
    hp_append(&deep, "|visit<%0400d>|deep_leaf", 0);
    fixture_add(run, "app", deep, 3000);
    for (int i = 0; i < 2000; i++) {
        HP_AUTO_FREE char *stack = hp_format("main|thin_%d%s", i, i == 1234 ? "|needle" : "");
        fixture_add(run, "app", stack, 1);
    }
    return run;
}

// Three repeats of `main`, each `step` samples longer than the last.
static struct hp_run *repeated(int samples, int step, double wall_seconds)
{
    struct hp_run *run = NULL;
    for (int repeat = 0; repeat < 3; repeat++, samples += step) {
        HP_AUTO(hp_run) struct hp_run *next = fixture_run();
        fixture_add(next, "app", "main", samples);
        next->cpu_seconds = samples / 1e3;
        next->wall_seconds = wall_seconds + repeat / 100.0;
        if (run)
            hp_run_add_repeat(run, next);
        else
            run = HP_MOVE(next);
    }
    return run;
}

static void write_made_pages(void)
{
    write_report("sample", fixture_store_sample());
    write_report("awkward", fixture_store_awkward());
    write_report("notes", fixture_store(with_every_note()));
    write_report("thin", fixture_store(with_thin_frames()));
    write_comparison("later", repeated(1000, 0, 1), repeated(1000, 0, 2));
    write_comparison("noisy", repeated(4000, 3000, 12), repeated(5000, 3000, 12));

    struct hp_run *a = fixture_run(), *b = fixture_run();
    fixture_add(a, "app", "main|steady", 300);
    fixture_add(a, "app", "main|tuned", 600);
    fixture_add(a, "app", "main|gone", 100);
    fixture_add(b, "app", "main|steady", 300);
    fixture_add(b, "app", "main|tuned", 200);
    b->cpu_seconds = 0.5;
    write_comparison("tuned", a, b);
}

static void run_cases(const char *script)
{
    struct outcome outcome =
        shell("node --test-reporter=spec \"$SOURCE\"/tests/browser/%s", script);
    cr_expect_eq(outcome.status, 0, "%s\n%s%s", script, outcome.out, outcome.err);
}

// Sanitizers see only the writing, so a build with them stops there.
static bool is_sanitized(void)
{
#ifdef __SANITIZE_ADDRESS__
    return true;
#else
    return false;
#endif
}

Test(page, works_in_chromium_and_firefox)
{
    write_made_pages();
    shell_ok("spr() { %s \"$@\"; }; icx() { %s \"$@\"; }; export -f spr icx\n"
             "\"$SOURCE/tests/browser/record.sh\"",
             pmusim("--cpu spr"), pmusim("--cpu icx"));
    shell_ok("! grep -E 'https?:|src=\"' *.html");
    if (is_sanitized())
        return;
    require_tool("chromium");
    require_tool("firefox-esr");
    require_that(!shell("test -d \"$SOURCE/tests/browser/node_modules\"").status,
                 "what tests/browser/install.sh installs");
    run_cases("page_cases.mjs chromium");
    run_cases("page_cases.mjs firefox");
    run_cases("viewer_cases.mjs");
}
