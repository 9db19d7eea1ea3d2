#include "report/compare/hotspots.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    FEW_SAMPLES = 100,
    NOTABLE_PCT = 10
};

static void warn_of_side(hp_notes *notes, const char *side, const struct hp_selection *selection)
{
    const struct hp_run *run = selection->run;
    double unseen = hp_account_pct(&selection->account, selection->account.missed_weight);
    if (run->ending == HP_ENDING_SIGNALLED || (run->ending == HP_ENDING_EXITED && run->ending_code))
        hp_warn(notes, HP_NOTE_OTHER_WORK,
                "The program failed in %s, so it may not have done the same work.", side);
    if (selection->account.samples < FEW_SAMPLES)
        hp_fix(hp_warn(notes, HP_NOTE_FEW_SAMPLES,
                       "%s has only %" PRIu64 " samples, so only large changes can show.", side,
                       selection->account.samples),
               "give it more work, or raise {frequency}");
    else if (unseen >= NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_UNSAMPLED, "%.0f%% of %s is in the total but in no function.",
                       unseen, side),
               "see why with {report=%.8s}", run->id);
}

static bool is_corrected(const struct hp_run *run)
{
    bool skids = false;
    for (size_t i = 0; run->profile && i < run->profile->events.count; i++)
        skids |= run->profile->events.items[i].skids;
    return skids;
}

static bool ran_to_its_end(const struct hp_run *run)
{
    return run->ending != HP_ENDING_TIME_LIMIT && run->ending != HP_ENDING_INTERRUPTED;
}

static void warn(struct hp_hotspot_changes *changes)
{
    hp_notes *notes = &changes->answer.notes;
    const struct hp_run *a = changes->sides[0].selection.run, *b = changes->sides[1].selection.run;
    const struct hp_change *total = &changes->comparison.total, *wall = &changes->comparison.wall;
    if (hp_verdict_is_clear(wall->verdict) && wall->verdict != total->verdict)
        hp_warn(notes, HP_NOTE_WALL_TIME_DIFFERS, "But wall time %s: %+.1f%% ± %.1f.",
                hp_verdict_name(wall->verdict), hp_change_pct(wall, wall->b - wall->a),
                hp_change_pct(wall, wall->margin));
    if (!changes->has_spread)
        hp_fix(
            hp_warn(notes, HP_NOTE_NOISE_UNKNOWN,
                    "The intervals cover sampling error only, not the variation from run to run."),
            "record both with {repeat=5}");
    if (hp_equal(a->id, b->id))
        hp_warn(notes, HP_NOTE_SAME_RUN, "A and B are the same run.");
    if (!ran_to_its_end(a) || !ran_to_its_end(b))
        hp_warn(notes, HP_NOTE_OTHER_WORK,
                "Measuring was stopped before the work ended (after %.3g s and %.3g s), so times "
                "compare only if both did the same work meanwhile.",
                a->wall_seconds, b->wall_seconds);
    if (changes->sides[1].selection.choice.stretch.to_ns ||
        changes->sides[0].selection.choice.stretch.to_ns)
        hp_warn(notes, HP_NOTE_OTHER_WORK,
                "The stretch has a fixed end, so it shows how the time was used, and not how much "
                "work was done in it.");
    warn_of_side(notes, "A", &changes->sides[0].selection);
    warn_of_side(notes, "B", &changes->sides[1].selection);
    if (changes->has_spread && total->verdict == HP_UNCHANGED &&
        100 * total->margin > NOTABLE_PCT * total->a)
        hp_fix(hp_warn(notes, HP_NOTE_NOISY,
                       "The repeats vary so much that a sizeable change could be hidden."),
               "raise {repeat}, or use a less busy machine");
}

char *hp_hotspot_changes_verdict(const struct hp_hotspot_changes *changes)
{
    const struct hp_change *total = &changes->comparison.total;
    bool in_seconds = changes->comparison.in_seconds;
    const char *what = in_seconds ? hp_selection_time_name(&changes->sides[1].selection)
                                  : changes->sides[1].selection.event->name;
    double pct = hp_change_pct(total, total->b - total->a),
           margin = hp_change_pct(total, total->margin);
    if (isnan(pct) || isnan(margin))
        return hp_strdup("There are too few samples to compare.");
    if (!hp_verdict_is_clear(total->verdict))
        return hp_format("No clear change in total %s: %+.1f%% ± %.1f.", what, pct, margin);
    return hp_format("B is %s: %.1f%% ± %.1f %s %s than A.",
                     !in_seconds ? hp_verdict_name(total->verdict)
                     : pct < 0   ? "faster"
                                 : "slower",
                     fabs(pct), margin, pct < 0 ? "less" : "more", what);
}

static void deinit(void *self)
{
    struct hp_hotspot_changes *changes = self;
    hp_focus_deinit(&changes->sides[0]);
    hp_focus_deinit(&changes->sides[1]);
    hp_run_comparison_deinit(&changes->comparison);
}

struct hp_error *hp_compare_hotspots(const struct hp_run *a, const struct hp_run *b,
                                     const struct hp_scope *scope, double threshold_pct,
                                     double fail_above_pct, struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = hp_changes_add_json,
                                               .warns = true,
                                               .text = hp_changes_write_text,
                                               .csv = hp_changes_write_csv,
                                               .page = hp_changes_write_page,
                                               .deinit = deinit};
    struct hp_hotspot_changes *changes = hp_answer_create(&kind, sizeof(*changes), out);
    // Correcting one side alone would move time between inlined functions.
    struct hp_scope alike = *scope;
    alike.raw |= is_corrected(a) != is_corrected(b);
    for (int side = 0; side < 2; side++) {
        HP_SCOPED(hp_notes_deinit) hp_notes notes = {0};
        HP_TRY(hp_error_context(hp_focus_on(&alike, side ? b : a, &notes, &changes->sides[side]),
                                side ? "B" : "A"));
        hp_notes_merge(&changes->answer.notes, "", &notes);
    }
    struct hp_run_comparison *comparison = &changes->comparison;
    HP_TRY(hp_runs_compare(&changes->sides[0].selection, &changes->sides[1].selection,
                           threshold_pct, comparison));
    HP_EACH (function, comparison->functions)
        changes->changed_count += hp_verdict_is_clear(function->self.verdict);
    changes->has_spread = comparison->repeats_a > 1 && comparison->repeats_b > 1;
    warn(changes);
    changes->has_gate = !isnan(fail_above_pct);
    changes->answer.failed = comparison->total.verdict == HP_REGRESSED &&
                             comparison->total.b > comparison->total.a * (1 + fail_above_pct / 100);
    if (changes->answer.failed)
        hp_warn(&changes->answer.notes, HP_NOTE_GATE_FAILED,
                "Failed: that is more than the limit of %g%%.", fail_above_pct);
    return NULL;
}
