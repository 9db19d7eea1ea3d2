#include "report/compare/hotspots.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/idleness.h"
#include "report/html/pages.h"

enum {
    FEW_SAMPLES = 100,
    NOTABLE_PCT = 10
};

static void warn_of_side(hp_notes *notes, const char *side, const struct hp_selection *selection,
                         bool paired)
{
    const struct hp_run *run = selection->run;
    double unseen = hp_account_pct(&selection->account, selection->account.missed_weight);
    HP_EACH (note, run->notes) {
        bool is_of_pair =
            note->code == HP_NOTE_RESULTS_DIFFER || note->code == HP_NOTE_PRECISION_MISSED;
        if ((is_of_pair && paired) || note->code == HP_NOTE_RAN_TOGETHER ||
            note->code == HP_NOTE_NOT_STORED || note->code == HP_NOTE_SAVED_TO_FILE)
            hp_notes_merge(notes, "", &(hp_notes){note, 1, 1});
    }
    if (hp_run_failed(run))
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
    bool paired = changes->comparison.pairing != HP_SEPARATE;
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
    warn_of_side(notes, "A", &changes->sides[0].selection, paired);
    warn_of_side(notes, "B", &changes->sides[1].selection, paired);
    if (changes->comparison.drift_explains)
        hp_fix(hp_warn(notes, HP_NOTE_DRIFT,
                       "The machine itself was at least %.0f%% %s while B was recorded, which "
                       "could explain "
                       "the difference.",
                       100 * changes->comparison.drift, total->b > total->a ? "slower" : "faster"),
               "run the two in pairs, with {command_a} and {command_b} of {compare}");
    else if (!paired && changes->has_spread && total->verdict == HP_UNCHANGED &&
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
    if (changes->verdict == HP_BROKEN)
        return hp_strdup("B failed, so its time says nothing.");
    if (isnan(pct) || isnan(margin))
        return hp_strdup("There are too few samples to compare.");
    if (!hp_verdict_is_clear(total->verdict))
        return hp_format("No clear change in total %s: %+.1f%% ± %.1f.", what, pct, margin);
    if (pct - margin < -100)
        return hp_format("B is %s: %.1f%% to 100%% less %s than A.",
                         in_seconds ? "faster" : "improved", -pct - margin, what);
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
    hp_run_comparison_deinit(&changes->waits);
}

// Waits for a CPU, and idle ones, only mirror the machine's load and others' work.
static struct hp_selection select_delays(const struct hp_selection *running)
{
    const struct hp_run *run = running->run;
    struct hp_choice choice = running->choice;
    choice.event = HP_CHOOSE_WAIT;
    struct hp_selection waits = hp_select(run, choice);
    struct hp_idleness idleness = hp_idleness_of(run, choice.stretch);
    HP_KEEP(wait, waits.samples,
            hp_wait_cause_of(run->waits, run->profile, wait->stack)->kind != HP_WAIT_CPU &&
                hp_wait_role_of(&idleness, wait) != HP_WAIT_IDLE);
    free(idleness.threads);
    return waits;
}

static struct hp_error *compare_waits(struct hp_hotspot_changes *changes, double threshold_pct)
{
    const struct hp_selection *a = &changes->sides[0].selection, *b = &changes->sides[1].selection;
    const struct hp_change *wall = &changes->comparison.wall;
    if (!hp_verdict_is_clear(wall->verdict) || !a->run->waits || !b->run->waits ||
        hp_selection_has_waits(a))
        return NULL;
    HP_SCOPED(hp_selection_deinit) struct hp_selection before = select_delays(a);
    HP_SCOPED(hp_selection_deinit) struct hp_selection after = select_delays(b);
    HP_TRY(hp_runs_compare(&before, &after, threshold_pct, &changes->waits));
    HP_KEEP(function, changes->waits.functions,
            hp_verdict_is_clear(function->self.verdict) &&
                100 * fabs(function->self.b - function->self.a) >= threshold_pct * wall->a);
    return NULL;
}

struct hp_error *hp_compare_hotspots(const struct hp_run *a, const struct hp_run *b,
                                     const struct hp_scope *scope, double threshold_pct,
                                     struct hp_gate gate, struct hp_answer **out)
{
    static const struct hp_answer_kind kind = {.json = hp_changes_add_json,
                                               .warns = true,
                                               .text = hp_changes_write_text,
                                               .csv = hp_changes_write_csv,
                                               .page = hp_changes_write_page,
                                               .markdown = hp_changes_write_markdown,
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
    HP_TRY(compare_waits(changes, threshold_pct));
    warn(changes);
    changes->has_gate = !isnan(gate.fail_above_pct);
    // A status that both have may be no failure, as with grep.
    bool ends_alike =
        hp_run_failed(a) && a->ending == b->ending && a->ending_code == b->ending_code;
    changes->verdict = hp_run_failed(b) && (changes->has_gate || !ends_alike)
                           ? HP_BROKEN
                           : comparison->total.verdict;
    changes->answer.failed =
        hp_gate_fails(gate, comparison, hp_run_failed(b), &changes->answer.notes);
    return NULL;
}
