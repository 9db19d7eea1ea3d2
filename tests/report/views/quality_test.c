// Advice that depends on how a run was made, and runs with nothing in them.
#include <math.h>

#include "cli/command.h"
#include "report/run/report.h"
#include "tests/report/views/fixture.h"

SCRATCH_SUITE(quality);

static const char *truncation_advice(const char *stack, unsigned stack_bytes, bool too_deep)
{
    struct hp_run *run = fixture_run();
    free(run->kind);
    run->kind = hp_strdup("import");
    run->stack_bytes = stack_bytes;
    fixture_add(run, "app", stack, 100);
    run->profile->events.items[0].too_deep_weight = too_deep ? 1e8 : 0;
    return warning_with(shell_json("hotprof report %s --json", fixture_store(run)), "truncated");
}

Test(quality, an_imported_run_gets_advice_for_perf)
{
    assert_contains(truncation_advice("?|leaf", 0, false), "has no call stacks");
    assert_contains(truncation_advice("?|k!entry|k!leaf", 0, false), "has no call stacks");
    assert_contains(truncation_advice("?|a|leaf", 0, false), "--call-graph dwarf`, or build with");
    assert_contains(truncation_advice("?|a|leaf", 8192, true), "at most 8 KB");
    assert_contains(truncation_advice("?|a|leaf", 65528, true), "recurse less");
    const char *unknown_size = truncation_advice("?|a|leaf", 0, true);
    assert_contains(unknown_size, "dwarf,65528");
    assert_lacks(unknown_size, "0 KB");
}

Test(quality, a_rate_that_was_raised_is_not_advised_again)
{
    for (int was_raised = 0; was_raised < 2; was_raised++) {
        struct hp_run *run = fixture_run();
        run->rate_hz = 999;
        fixture_add(run, "app", "main", 100);
        run->profile->events.items[0].unsampled_weight = 2e7;
        if (was_raised)
            hp_warn(&run->notes, HP_NOTE_RATE_RAISED, "Tasks were short.");
        const char *text = shell_ok("hotprof report %s", fixture_store(run));
        assert_contains(text, was_raised ? "at 999 Hz and faster\n" : "at 999 Hz\n");
        assert_contains(text, was_raised ? " 39999)" : " 9999)");
    }
}

Test(quality, a_short_run_that_failed_is_not_just_told_to_work_more)
{
    for (int status = 0; status < 2; status++) {
        struct hp_run *run = fixture_run();
        run->wall_seconds = 0.01;
        run->ending = HP_ENDING_EXITED;
        run->ending_code = status;
        const cJSON *report = shell_json("hotprof report %s --json", fixture_store(run));
        assert_contains(warning_with(report, "No samples"), status ? "failure" : "too short");
    }
}

Test(quality, a_thread_that_was_renamed_counts_once)
{
    struct hp_run *run = fixture_run();
    fixture_add(run, "sh", "main", 1);
    fixture_add(run, "app", "main", 9);
    run->profile->threads.items[1].tid = run->profile->threads.items[0].tid;
    assert_contains(shell_ok("hotprof report %s --thread '*'", fixture_store(run)), "1 thread m");
}

Test(quality, an_empty_run_has_an_answer_in_every_view)
{
    enum {
        ALWAYS_ANSWERED = 4 // the first views, which need no samples
    };
    const char *views[] = {"",        "--json",       "--csv",          "--format html",
                           "--tree",  "--by module",  "--by thread",    "--tree --csv",
                           "-f main", "--thread '*'", "--format pprof", "--format folded"};
    for (int has_profile = 0; has_profile < 2; has_profile++) {
        struct hp_run *run = fixture_run();
        if (!has_profile)
            hp_profile_destroy(HP_MOVE(run->profile));
        const char *id = fixture_store(run);
        for (size_t i = 0; i < HP_COUNT(views); i++) {
            struct outcome outcome = shell("hotprof report %s %s", id, views[i]);
            cr_assert_leq(outcome.status, i >= ALWAYS_ANSWERED, "%s: %s", views[i], outcome.err);
            if (outcome.status)
                assert_contains(outcome.err, "no sample");
        }
        cr_assert_eq(shell("hotprof annotate %s -f main", id).status, 1);
        assert_near(hp_json_number(shell_json("hotprof report %s --json", id), "samples"), 0, 0);
    }
}

Test(quality, a_profile_without_events_is_no_profile)
{
    HP_AUTO(hp_run) struct hp_run *run = fixture_run();
    run->profile->events.count = 0;
    HP_AUTO(hp_answer) struct hp_answer *answer = NULL;
    assert_ok(hp_report(run, &(struct hp_report_options){0}, &answer));
    HP_SCOPED(hp_file_cleanup) FILE *out = tmpfile();
    for (enum hp_format format = 0; format < HP_FORMAT_COUNT; format++) {
        struct hp_view view = {out, hp_cli_wording, .width = 80};
        HP_AUTO(hp_error) struct hp_error *error = hp_answer_write(answer, format, &view);
        bool needs_stacks = HP_STACK_FORMATS >> format & 1;
        cr_assert_eq(error != NULL,
                     needs_stacks || format == HP_FORMAT_MARKDOWN || format == HP_FORMAT_HPRUN,
                     "%s", hp_format_names[format]);
    }
}

Test(quality, what_is_unknown_is_not_called_nothing)
{
    struct hp_run *run = fixture_run();
    run->wall_seconds = NAN;
    run->unsampled_unknown = true;
    const char *text = shell_ok("hotprof report %s", fixture_store(run));
    assert_contains(text, " an unknown time\n");
    assert_contains(text, "Missing: nothing that could be measured\n");
}
