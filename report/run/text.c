// The report as a screenful of text.
#include <inttypes.h>

#include "report/bench/results.h"
#include "report/figures.h"
#include "report/run/function.h"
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
    PATH_HEAD = 3,
    PATH_TAIL = 6,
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
        hp_print(view, "%s of CPU time, ", hp_seconds(report->cpu_seconds).text);
    if (hp_selection_has_waits(selection)) {
        hp_print(view, "%s of %s, summed over threads\n",
                 hp_seconds(selection->account.whole_weight * selection->account.seconds_per_weight)
                     .text,
                 hp_selection_time_name(selection));
        return;
    }
    hp_print(view, "%" PRIu64 " samples of %s", selection->account.samples, selection->event->name);
    hp_print(view, report->run->rate_hz ? " at %u Hz\n" : "\n", report->run->rate_hz);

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
    if (!(share >= 0.25) ||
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

static void write_functions(const struct hp_report *report, struct hp_view *view)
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
    struct hp_table table = hp_table_titled("rrrll", "self|total|time|function|where");
    HP_EACH (hot, shown) {
        double self = hp_account_pct(&selection->account, hot->self_weight);
        HP_AUTO_FREE char *place = place_of(selection, hot),
                          *name = name_of(
                              selection, hot,
                              HP_MAX(view->width - FIGURES_WIDTH - place_width, LEAST_NAME_WIDTH));
        hp_table_add(&table, hp_heat_ink(self), "%.1f%%", self);
        hp_table_add(&table, HP_INK_PLAIN, "%.1f%%|%s|%s",
                     hp_account_pct(&selection->account, hot->total_weight),
                     hp_seconds(hot->self_weight * selection->account.seconds_per_weight).text,
                     name);
        hp_table_add(&table, HP_INK_DIM, "%s", place);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
    hp_attribution_write(selection, view);
}

struct shown_step {
    const char *name;
    int repeats;
};

static void write_hot_path(const struct hp_report *report, struct hp_view *view)
{
    FILE *out = view->out;
    HP_AUTO_VEC HP_VEC(struct shown_step) steps = {0};

    double share = 0;
    HP_EACH (step, report->hot_path) {
        const char *name = step->name;
        share = hp_account_pct(&report->through.account, step->weight);
        if (hp_equal(name, "main") || hp_equal(name, "main.main")) // start-up code says nothing
            steps.count = 0;
        if (steps.count && hp_equal(steps.items[steps.count - 1].name, name))
            steps.items[steps.count - 1].repeats++;
        else
            HP_PUSH(steps, {name, 1});
    }
    if (steps.count < 2)
        return;

    fputc('\n', out);
    int column = fprintf(out, "Hottest path (%.0f%%):", share);
    for (size_t i = 0; i < steps.count; i++) {
        HP_AUTO_FREE char *name = hp_short_name(steps.items[i].name, PATH_NAME_WIDTH);
        bool skips = i == PATH_HEAD && steps.count > PATH_HEAD + PATH_TAIL + 1;
        HP_AUTO_FREE char *text =
            skips ? hp_format("(%zu more)", steps.count - PATH_HEAD - PATH_TAIL)
            : steps.items[i].repeats > 1 ? hp_format("%s ×%d", name, steps.items[i].repeats)
                                         : hp_strdup(name);
        if (column + 3 + hp_text_width(text) > view->width)
            column = fprintf(out, "\n ") - 1;
        fprintf(out, "%s %s", i ? " →" : "", text);
        column += 3 + hp_text_width(text);
        i = skips ? steps.count - PATH_TAIL - 1 : i;
    }
    fputc('\n', out);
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
    hp_print(view, shown ? "\n" : all_known ? " nothing\n" : " nothing that could be measured\n");
    hp_write_notes(view, &report->answer.notes, HP_NOTE_CODE_COUNT);
}

static void write_overview(const struct hp_report *report, struct hp_view *view)
{
    const struct hp_run *run = report->run;
    bool waits_lead = hp_waits_lead(&report->waits) || hp_selection_has_waits(&report->through);
    hp_write_notes(view, &report->answer.notes, HP_NOTE_DEADLOCK);
    if (waits_lead)
        hp_waits_write(run, &report->waits, view);
    write_functions(report, view);
    write_hot_path(report, view);
    hp_findings_write(&report->findings, &report->focus.selection, view);
    if (!waits_lead && hp_waits_matter(&report->waits))
        hp_waits_write(run, &report->waits, view);
    if (run->repeats.count)
        hp_print(view,
                 "\nTimes are the mean of %zu repeats, with a standard deviation of %s CPU and %s "
                 "wall.\n",
                 run->repeats.count, hp_seconds(hp_repeats_deviation(&run->repeats, false)).text,
                 hp_seconds(hp_repeats_deviation(&run->repeats, true)).text);
    if (run->benchmarks)
        hp_benchmarks_write(run, view);
    if (report->utilisation)
        hp_utilisation_write(run, report->utilisation, view);
    hp_memory_write(&report->memory, false, view);
    hp_counted_write(run, &report->cores, view);
}

void hp_report_write_text(const void *self, struct hp_view *view)
{
    const struct hp_report *report = self;
    write_ending(report->run, view);
    if (report->through.run)
        write_events(report, view);
    else
        hp_stretch_write(view, report->run, report->stretch);
    if (!hp_report_write_tables(report, view))
        write_overview(report, view);
    if (report->through.run)
        write_gaps(report, view);
}
