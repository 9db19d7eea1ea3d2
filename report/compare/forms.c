#include "base/stats.h"
#include "report/compare/hotspots.h"
#include "report/figures.h"
#include "report/html/html.h"
#include "report/text/csv.h"

enum {
    FIGURES_WIDTH = 58,
    LEAST_NAME_WIDTH = 24
};

static void add_change(cJSON *row, const struct hp_change *change)
{
    double delta = change->b - change->a;
    hp_json_add_rounded(row, "a", change->a, 6);
    hp_json_add_rounded(row, "b", change->b, 6);
    hp_json_add_rounded(row, "delta", delta, 6);
    hp_json_add_rounded(row, "delta_low", delta - change->margin, 6);
    hp_json_add_rounded(row, "delta_high", delta + change->margin, 6);
    hp_json_add_rounded(row, "delta_pct", hp_change_pct(change, delta), 2);
    hp_json_add_rounded(row, "margin_pct", hp_change_pct(change, change->margin), 2);
    hp_json_add_string(row, "direction", hp_verdict_name(change->verdict));
}

static void add_side(cJSON *row, const struct hp_focus *side)
{
    const struct hp_run *run = side->selection.run;
    hp_json_add_string(row, "run_id", run->id);
    hp_json_add_string(row, "command", run->command);
    hp_json_add_number(row, "repeats", hp_run_repeat_count(run));
    hp_focus_add_json(side, row);
}

void hp_changes_add_json(const void *self, struct hp_view *view, cJSON *json)
{
    const struct hp_hotspot_changes *changes = self;
    const struct hp_run_comparison *comparison = &changes->comparison;
    hp_json_add_string(
        json, "verdict",
        hp_verdict_name(comparison->total.verdict ? comparison->total.verdict : HP_UNCHANGED));
    add_side(hp_json_add_object(json, "a"), &changes->sides[0]);
    add_side(hp_json_add_object(json, "b"), &changes->sides[1]);
    hp_json_add_string(
        json, "unit", comparison->in_seconds ? "seconds" : changes->sides[1].selection.event->name);
    hp_json_add_string(json, "intervals_cover",
                       changes->has_spread ? "run_to_run" : "sampling_only");
    add_change(hp_json_add_object(json, "total"), &comparison->total);
    add_change(hp_json_add_object(json, "wall_seconds"), &comparison->wall);
    cJSON *lists[] = {hp_json_add_array(json, "functions"),
                      hp_json_add_array(json, "unchanged_functions")};
    size_t counts[2] = {0}, most = hp_view_wanted(view, SIZE_MAX, HP_SCREENFUL_OF_CHANGES);
    HP_EACH (function, comparison->functions) {
        bool unchanged = !hp_verdict_is_clear(function->self.verdict);
        if (counts[unchanged]++ >= most)
            continue;
        cJSON *row = hp_json_add_object(lists[unchanged], NULL);
        hp_json_add_string(row, "name", function->name);
        hp_json_add_string(row, "module", function->module);
        add_change(row, &function->self);
    }
    hp_json_add_number(json, "changed_count", counts[0]);
    hp_json_add_number(json, "unchanged_count", counts[1]);
    if (changes->has_gate)
        hp_json_add_bool(json, "failed", changes->answer.failed);
}

static struct hp_figure amount(double value, bool in_seconds)
{
    struct hp_figure figure = hp_seconds(value);
    if (!in_seconds)
        snprintf(figure.text, sizeof(figure.text), "%.4g", value);
    return figure;
}

static void add_row(struct hp_table *table, const char *name, const struct hp_change *change,
                    bool in_seconds)
{
    double delta = change->b - change->a, pct = hp_change_pct(change, delta);
    enum hp_ink ink = hp_verdict_ink(change->verdict);
    hp_table_add(table, HP_INK_PLAIN, "%s|%s|%s", name, amount(change->a, in_seconds).text,
                 amount(change->b, in_seconds).text);
    hp_table_add(table, ink, "%s%s", delta > 0 ? "+" : "",
                 amount(hp_round(delta, 6), in_seconds).text);
    if (isnan(change->margin))
        hp_table_add(table, HP_INK_DIM, "%s", "");
    else
        hp_table_add(table, HP_INK_DIM, "± %s", amount(change->margin, in_seconds).text);
    hp_table_add(table, ink, isnan(pct) ? "new" : "%+.1f%%", pct);
}

static void write_side(const struct hp_focus *side, const char *title, struct hp_view *view)
{
    const struct hp_run *run = side->selection.run;
    HP_AUTO_FREE char *command =
        hp_text_elide(run->command, HP_MAX(view->width - 30, LEAST_NAME_WIDTH));
    hp_print(view, run->repeats.count > 1 ? "  %s  %.8s  %s (%zu repeats)\n" : "  %s  %.8s  %s\n",
             title, run->id, command, run->repeats.count);
    hp_focus_write(side, view);
}

void hp_changes_write_text(const void *self, struct hp_view *view)
{
    const struct hp_hotspot_changes *changes = self;
    const struct hp_run_comparison *comparison = &changes->comparison;
    HP_AUTO_FREE char *verdict = hp_hotspot_changes_verdict(changes);
    enum hp_ink ink = hp_verdict_ink(comparison->total.verdict);
    if (!view->has_lead)
        hp_ink_print(view, ink == HP_INK_PLAIN ? HP_INK_BOLD : ink, "%s\n", verdict);
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_GATE_FAILED);
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_WALL_TIME_DIFFERS);
    write_side(&changes->sides[0], "A", view);
    write_side(&changes->sides[1], "B", view);

    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrlr"};
    hp_table_add(&table, HP_INK_DIM, "|A|B|change|95%%|");
    add_row(&table, comparison->in_seconds ? "total CPU time" : "total", &comparison->total,
            comparison->in_seconds);
    add_row(&table, "wall time", &comparison->wall, true);
    size_t shown = 0,
           wanted = hp_view_wanted(view, changes->changed_count, HP_SCREENFUL_OF_CHANGES);
    if (wanted)
        hp_table_add(&table, HP_INK_DIM, "self time of|||||");
    HP_EACH (function, comparison->functions) {
        HP_AUTO_FREE char *name =
            hp_short_name(function->name, HP_MAX(view->width - FIGURES_WIDTH, LEAST_NAME_WIDTH));
        if (hp_verdict_is_clear(function->self.verdict) && shown++ < wanted)
            add_row(&table, name, &function->self, comparison->in_seconds);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
    hp_print(view, "\n");
    if (wanted < changes->changed_count)
        hp_advise(view, HP_INK_PLAIN, "%zu more changed ({top=0} shows them). ",
                  changes->changed_count - wanted);
    hp_print(view, "No %sfunction changed by more than its interval.\n",
             changes->changed_count ? "other " : "");
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_CODE_COUNT);
}

void hp_changes_write_csv(const cJSON *json, FILE *out)
{
    HP_AUTO(cJSON)
    cJSON *rows = hp_allocated(cJSON_Duplicate(hp_json_get(json, "functions"), true));
    cJSON *total = hp_allocated(cJSON_Duplicate(hp_json_get(json, "total"), true));
    hp_json_add_string(total, "name", "[total]");
    cJSON_InsertItemInArray(rows, 0, total);
    hp_csv_write_rows(
        out, "name,module,a,b,delta,delta_low,delta_high,delta_pct,margin_pct,direction", rows);
}

void hp_changes_write_page(const void *self, struct hp_view *view)
{
    const struct hp_hotspot_changes *changes = self;
    HP_AUTO(cJSON) cJSON *json = hp_answer_json(&changes->answer, view, true);
    hp_html_write("comparison", json,
                  (struct hp_selection[]){changes->sides[0].selection, changes->sides[1].selection},
                  2, view->out);
}
