// The report as a screenful of text.
#include <inttypes.h>

#include "profile/function_search.h"
#include "report/bench/results.h"
#include "report/figures.h"
#include "report/run/function.h"
#include "report/run/own_code.h"
#include "report/run/processes.h"
#include "report/run/quality.h"
#include "report/run/report.h"
#include "report/threads/overview.h"
#include "report/topdown/counted.h"
#include "report/waits/waits.h"

enum {
    FIGURES_WIDTH = 29,
    LEAST_NAME_WIDTH = 24,
    PATH_NAME_WIDTH = 44,
    LEAST_BLAMED_PCT = 3,
    PATH_STEPS = 7,
};

static void write_ending(const struct hp_run *run, struct hp_view *view)
{
    HP_AUTO_FREE char *command =
        hp_text_elide(run->command, HP_MAX(view->width - 40, LEAST_NAME_WIDTH));
    hp_ink_print(view, HP_INK_BOLD, "%s", command);
    if (run->ending == HP_ENDING_EXITED)
        hp_ink_print(view, run->ending_code ? HP_INK_RED : HP_INK_PLAIN,
                     " exited with status %d after", run->ending_code);
    else if (run->ending == HP_ENDING_SIGNALLED)
        hp_ink_print(view, HP_INK_RED, " was killed by %s after",
                     hp_signal_name(run->ending_code).text);
    else
        hp_print(view, run->ending == HP_ENDING_TIME_LIMIT ? " reached the time limit after"
                       : run->ending == HP_ENDING_INTERRUPTED
                           ? " was measured until interrupted after"
                           : " was measured for");
    hp_print(view, " %s\n",
             isnan(run->wall_seconds) ? "an unknown time" : hp_seconds(run->wall_seconds).text);
}

static void write_events(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_selection *selection = &report->focus.selection;
    hp_focus_write(&report->focus, view);
    if (!isnan(report->cpu_seconds))
        hp_print(view, "%s of CPU time%s", hp_seconds(report->cpu_seconds).text,
                 report->focus.threads && !hp_selection_has_waits(selection)
                     ? " in all threads; these have "
                     : ", ");
    if (hp_selection_has_waits(selection)) {
        hp_print(view, "%s of %s, summed over threads\n",
                 hp_seconds(selection->account.whole_weight * selection->account.seconds_per_weight)
                     .text,
                 hp_selection_time_name(selection));
        return;
    }
    hp_print(view, "%" PRIu64 " samples of %s", selection->account.samples, selection->event->name);
    hp_print(view, report->run->rate_hz ? " at %u Hz%s\n" : "\n", report->run->rate_hz,
             hp_notes_have(&report->run->notes, HP_NOTE_RATE_RAISED) ? " and faster" : "");

    HP_AUTO_FREE char *others = NULL;
    struct hp_choice choice = selection->choice;
    for (choice.event = 0; choice.event < selection->profile->events.count; choice.event++) {
        if (choice.event == selection->choice.event)
            continue;
        HP_SCOPED(hp_selection_deinit) struct hp_selection other = hp_select(report->run, choice);
        hp_append(&others, "%s%s (%" PRIu64 ")", others ? ", " : "", other.event->name,
                  other.account.samples);
    }
    if (!others)
        return;
    HP_AUTO_FREE char *phrase = hp_phrase("Also, with {of_event}: "),
                      *prefix = hp_word(&view->wording, phrase);
    hp_write_wrapped(view, prefix, "%s", others);
}

// Library code is followed by its caller in the user's program, if that explains much of it.
static char *name_of(const struct hp_selection *selection, const struct hp_hotspot *hot, int width)
{
    const char *name = hp_function_name(selection->profile, hot->function);
    double share = hot->own_caller_weight / hot->self_weight;
    if (!(share >= 0.25) || selection->profile->functions.items[hot->own_caller].unnamed ||
        hp_account_pct(&selection->account, hot->self_weight) < LEAST_BLAMED_PCT)
        return hp_short_name(name, width);
    HP_AUTO_FREE char *part = share < 0.9 ? hp_format(" (%.0f%%)", 100 * share) : hp_strdup("");
    int room = width - hp_text_width(" ← ") - hp_text_width(part);
    HP_AUTO_FREE char *from = hp_short_name(hp_function_name(selection->profile, hot->own_caller),
                                            HP_MAX(room - hp_text_width(name), room * 2 / 5));
    HP_AUTO_FREE char *shortened = hp_short_name(name, room - hp_text_width(from));
    return hp_format("%s ← %s%s", shortened, from, part);
}

static char *place_of(const struct hp_selection *selection, const struct hp_hotspot *hot)
{
    return hp_place_of(hot->hot_file, hot->hot_line,
                       hp_module_name(selection->profile, hot->function));
}

void hp_report_write_functions(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_selection *selection = &report->focus.selection;
    hp_hotspots shown = report->functions;
    if (!(shown.count = hp_report_function_rows(report, view)))
        return;
    int place_width = 0;
    HP_EACH (hot, shown) {
        HP_AUTO_FREE char *place = place_of(selection, hot);
        place_width = HP_MAX(place_width, hp_text_width(place));
    }

    HP_SCOPED(hp_table_deinit)
    struct hp_table table = {.alignment = "rrrll"};
    hp_table_add(&table, HP_INK_DIM, "self|total|%s|function|where",
                 hp_amount_title(&selection->account));
    HP_EACH (hot, shown) {
        double self = hp_account_pct(&selection->account, hot->self_weight);
        HP_AUTO_FREE char *place = place_of(selection, hot),
                          *name = name_of(
                              selection, hot,
                              HP_MAX(view->width - FIGURES_WIDTH - place_width, LEAST_NAME_WIDTH));
        hp_table_add(&table, hp_heat_ink(self), "%.1f%%", self);
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%|%s|%s",
                     hp_account_pct(&selection->account, hot->total_weight),
                     hp_amount(&selection->account, hot->self_weight).text, name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
    hp_attribution_write(selection, view);
}

static void write_hot_path(const struct hp_report *report, struct hp_view *view)
{
    HP_AUTO_VEC hp_hot_path steps = {0};
    HP_AUTO_VEC hp_index_vec repeats = {0};
    HP_EACH (step, report->hot_path) {
        if (steps.count && hp_equal(steps.items[steps.count - 1].name, step->name)) {
            repeats.items[repeats.count - 1]++;
            continue;
        }
        HP_PUSH(steps, *step);
        HP_PUSH(repeats, 1);
    }
    HP_AUTO_FREE bool *kept = hp_hot_path_outline(&steps, PATH_STEPS);
    size_t first = 0;
    while (first < steps.count && !kept[first])
        first++;
    if (steps.count - first < 2)
        return;

    FILE *out = view->out;
    fputc('\n', out);
    int column = fprintf(out, "Hottest path (%.0f%%):",
                         hp_account_pct(&report->through.account,
                                        report->hot_path.items[report->hot_path.count - 1].weight));
    for (size_t i = first, next; i < steps.count; i = next) {
        for (next = i + 1; !kept[i] && next < steps.count && !kept[next];)
            next++;
        HP_AUTO_FREE char *bare = hp_bare_name(steps.items[i].name),
                          *text = next > i + 1 ? hp_format("(%zu more)", next - i)
                                               : hp_short_name(bare, PATH_NAME_WIDTH);
        if (next == i + 1 && repeats.items[i] > 1)
            hp_append(&text, " ×%u", repeats.items[i]);
        if (column + 3 + hp_text_width(text) > view->width)
            column = fprintf(out, "\n ") - 1;
        fprintf(out, "%s %s", i > first ? " →" : "", text);
        column += 3 + hp_text_width(text);
    }
    fputc('\n', out);
}

// A drill-down leaves the notes that the first report has to that one. Returns how many they are.
static size_t pass_over_general_notes(const struct hp_report *report, struct hp_view *view)
{
    const hp_notes *notes = &report->answer.notes;
    if (!hp_report_is_drill_down(report) || !report->run->stored)
        return 0;
    bool is_general[HP_NOTE_CODE_COUNT] = {0};
    for (size_t i = 0; i < notes->count; i++)
        is_general[notes->items[i].code] =
            i < report->general_notes && !view->shown_notes[notes->items[i].code];
    size_t count = 0;
    HP_EACH (note, *notes) {
        count += is_general[note->code];
        view->shown_notes[note->code] |= is_general[note->code];
    }
    return count;
}

static void write_gaps(const struct hp_report *report, struct hp_view *view)
{
    hp_ink_print(view, report->answer.notes.count ? HP_INK_YELLOW : HP_INK_PLAIN, "\nMissing:");
    int shown = 0;
    bool all_known = true;
    struct hp_gaps gaps = hp_gaps_of(&report->focus.selection);
    for (const struct hp_gap *gap = gaps.each; gap < gaps.each + HP_COUNT(gaps.each); gap++) {
        all_known &= !isnan(gap->pct);
        if (gap->pct >= 0.05)
            hp_print(view, "%s %.1f%% %s", shown++ ? "," : "", gap->pct, gap->title);
    }
    double unplaced = hp_waits_unplaced_pct(&report->waits);
    if (unplaced >= 0.05)
        hp_print(view, "%s %.1f%% waiting without a stack", shown++ ? "," : "", unplaced);
    hp_print(view, "%s", shown ? "" : all_known ? " nothing" : " nothing that could be measured");
    size_t passed = pass_over_general_notes(report, view);
    if (passed)
        hp_advise(view, HP_INK_DIM, "; {report=%.8s} has %zu note%s", report->run->id, passed,
                  hp_plural(passed));
    hp_print(view, "\n");
    hp_write_notes(view, &report->answer.notes, HP_NOTE_CODE_COUNT);
}

void hp_report_write_causes(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_run *run = report->run;
    bool waits_lead = hp_waits_lead(&report->waits) || hp_selection_has_waits(&report->through);
    hp_write_notes(view, &report->answer.notes, HP_NOTE_DEADLOCK);
    if (waits_lead)
        hp_waits_write(run, &report->waits, hp_waits_lead(&report->waits), view);
    if (hp_processes_matter(&report->processes))
        hp_processes_write(&report->processes, &report->through, false, view);
    hp_own_code_write(&report->own_code, &report->through, view);
    if (!waits_lead && hp_waits_matter(&report->waits))
        hp_waits_write(run, &report->waits, report->waits.limit == HP_LIMITED_BY_CPU_SHORTAGE,
                       view);
    hp_findings_write(&report->findings, &report->focus.selection, view);
}

static void write_overview(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_run *run = report->run;
    hp_report_write_causes(report, view);
    hp_report_write_functions(report, view);
    write_hot_path(report, view);
    if (run->repeats.count)
        hp_print(view,
                 "\nTimes are the mean of %zu repeats, with a standard deviation of %s CPU and %s "
                 "wall.\n",
                 run->repeats.count, hp_seconds(hp_repeats_deviation(&run->repeats, false)).text,
                 hp_seconds(hp_repeats_deviation(&run->repeats, true)).text);
    if (run->benchmarks)
        hp_benchmarks_write(run, view);
    if (report->utilisation && !hp_waits_lead(&report->waits))
        hp_utilisation_write(run, report->utilisation, view);
    hp_memory_write(&report->memory, false, view);
    hp_counted_write(run, &report->cores, view);
    hp_slot_map_write(report->slots, &report->functions, view);
}

void hp_report_write_text(const void *self, struct hp_view *view)
{
    const struct hp_report *report = self;
    bool drills_down = hp_report_is_drill_down(report);
    if (report->diagnosis.text && !drills_down && !view->has_lead) {
        hp_write_wrapped(view, "", "%s", report->diagnosis.text);
        hp_print(view, "\n");
    }
    write_ending(report->run, view);
    if (report->through.run)
        write_events(report, view);
    else
        hp_stretch_write(view, report->run, report->stretch);
    (drills_down ? hp_report_write_tables : write_overview)(report, view);
    if (report->through.run)
        write_gaps(report, view);
}
