#include "base/stats.h"
#include "report/compare/hotspots.h"
#include "report/figures.h"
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
    hp_json_add_rounded(row, "delta_low",
                        change->margin > change->b ? -change->a : delta - change->margin, 6);
    hp_json_add_rounded(row, "delta_high", delta + change->margin, 6);
    hp_json_add_rounded(row, "delta_pct", hp_change_pct(change, delta), 2);
    hp_json_add_rounded(row, "margin_pct", hp_change_pct(change, change->margin), 2);
    hp_json_add_string(row, "direction", hp_verdict_name(change->verdict));
}

static void add_function(cJSON *row, const struct hp_function_change *function)
{
    hp_json_add_string(row, "name", function->name);
    hp_json_add_string(row, "module", function->module);
    add_change(row, &function->self);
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
    hp_json_add_string(json, "verdict",
                       hp_verdict_name(changes->verdict ? changes->verdict : HP_UNCHANGED));
    hp_json_add_string(json, "pairing", hp_pairing_names[comparison->pairing]);
    add_side(hp_json_add_object(json, "a"), &changes->sides[0]);
    add_side(hp_json_add_object(json, "b"), &changes->sides[1]);
    hp_json_add_string(
        json, "unit", comparison->in_seconds ? "seconds" : changes->sides[1].selection.event->name);
    hp_json_add_string(json, "intervals_cover",
                       changes->has_spread ? "run_to_run" : "sampling_only");
    add_change(hp_json_add_object(json, "total"), &comparison->total);
    add_change(hp_json_add_object(json, "wall_seconds"), &comparison->wall);
    add_change(hp_json_add_object(json, "peak_bytes"), &comparison->memory);
    cJSON *own = hp_json_add_array(json, "own_code");
    size_t room = hp_view_wanted(view, SIZE_MAX, HP_SCREENFUL_OF_CHANGES);
    HP_EACH (function, comparison->own_code)
        if (hp_verdict_is_clear(function->self.verdict) && room && room--)
            add_function(hp_json_add_object(own, NULL), function);
    cJSON *waiting = hp_json_add_array(json, "waiting_functions");
    for (size_t i = 0;
         i < hp_view_wanted(view, changes->waits.functions.count, HP_SCREENFUL_OF_CHANGES); i++)
        add_function(hp_json_add_object(waiting, NULL), &changes->waits.functions.items[i]);
    cJSON *lists[] = {hp_json_add_array(json, "functions"),
                      hp_json_add_array(json, "unchanged_functions")};
    size_t counts[2] = {0}, most = hp_view_wanted(view, SIZE_MAX,
                                                  hp_json_first(own) ? HP_CHANGES_BELOW_OWN_CODE
                                                                     : HP_SCREENFUL_OF_CHANGES);
    HP_EACH (function, comparison->functions) {
        bool unchanged = !hp_verdict_is_clear(function->self.verdict);
        if (counts[unchanged]++ >= most)
            continue;
        add_function(hp_json_add_object(lists[unchanged], NULL), function);
    }
    hp_json_add_number(json, "changed_count", counts[0]);
    hp_json_add_number(json, "unchanged_count", counts[1]);
    if (changes->has_gate)
        hp_json_add_bool(json, "failed", changes->answer.failed);
}

enum unit {
    COUNT,
    SECONDS,
    BYTES
};

static struct hp_figure amount(double value, enum unit unit)
{
    struct hp_figure figure = hp_seconds(value);
    if (unit != SECONDS)
        snprintf(figure.text, sizeof(figure.text), unit == BYTES ? "%.1f MB" : "%.4g",
                 unit == BYTES ? value / 1e6 : value);
    return figure;
}

static void add_row(struct hp_table *table, const char *name, const struct hp_change *change,
                    enum unit unit)
{
    double delta = change->b - change->a, pct = hp_change_pct(change, delta);
    enum hp_ink ink = hp_verdict_ink(change->verdict);
    hp_table_add(table, HP_INK_PLAIN, "%s|%s|%s", name, amount(change->a, unit).text,
                 amount(change->b, unit).text);
    hp_table_add(table, ink, "%s%s", delta > 0 ? "+" : "", amount(hp_round(delta, 6), unit).text);
    if (isnan(change->margin))
        hp_table_add(table, HP_INK_DIM, "%s", "");
    else
        hp_table_add(table, HP_INK_DIM, "± %s", amount(change->margin, unit).text);
    hp_table_add(table, ink, isnan(pct) ? "new" : "%+.1f%%", pct);
}

// A line of the table, or without a change a heading.
struct line {
    const char *name;
    const struct hp_change *change;
    enum unit unit;
};

typedef HP_VEC(struct line) lines;
static bool is_listed(const lines *listed, const char *name)
{
    HP_EACH (line, *listed)
        if (line->name == name)
            return true;
    return false;
}

// Of the changes that are not listed yet. Returns how many of those it left out.
static size_t list_functions(const char *heading, const hp_function_changes *functions,
                             enum unit unit, size_t wanted, lines *out)
{
    size_t count = 0;
    HP_EACH (function, *functions) {
        if (!hp_verdict_is_clear(function->self.verdict) || is_listed(out, function->name) ||
            count++ >= wanted)
            continue;
        if (count == 1)
            HP_PUSH(*out, {.name = heading});
        HP_PUSH(*out, {function->name, &function->self, unit});
    }
    return count - HP_MIN(count, wanted);
}

static lines list_changes(const struct hp_hotspot_changes *changes, const struct hp_view *view,
                          size_t *left_out)
{
    const struct hp_run_comparison *comparison = &changes->comparison;
    bool is_cpu_time =
        comparison->in_seconds && !hp_selection_has_waits(&changes->sides[1].selection);
    lines all = {0};
    HP_PUSH(all, {is_cpu_time ? "total CPU time" : "total", &comparison->total,
                  comparison->in_seconds ? SECONDS : COUNT});
    if (comparison->pairing != HP_TOGETHER)
        HP_PUSH(all, {"wall time", &comparison->wall, SECONDS});
    if (comparison->memory.verdict != HP_VERDICT_UNKNOWN)
        HP_PUSH(all, {"peak memory", &comparison->memory, BYTES});
    enum unit unit = comparison->in_seconds ? SECONDS : COUNT;
    size_t totals = all.count, wanted = hp_view_wanted(view, SIZE_MAX, HP_SCREENFUL_OF_CHANGES);
    *left_out =
        list_functions("your code, with libraries", &comparison->own_code, unit, wanted, &all);
    *left_out += list_functions(
        "self time of", &comparison->functions, unit,
        all.count > totals ? hp_view_wanted(view, SIZE_MAX, HP_CHANGES_BELOW_OWN_CODE) : wanted,
        &all);
    *left_out += list_functions("waiting in", &changes->waits.functions, SECONDS, wanted, &all);
    return all;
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
    HP_AUTO_FREE char *verdict = hp_hotspot_changes_verdict(changes);
    enum hp_ink ink = hp_verdict_ink(changes->verdict);
    if (!view->has_lead)
        hp_ink_print(view, ink == HP_INK_PLAIN ? HP_INK_BOLD : ink, "%s\n", verdict);
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_GATE_FAILED);
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_RESULTS_DIFFER);
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_WALL_TIME_DIFFERS);
    write_side(&changes->sides[0], "A", view);
    write_side(&changes->sides[1], "B", view);

    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrlr"};
    hp_table_add(&table, HP_INK_DIM, "|A|B|change|95%%|");
    size_t left_out;
    bool any_changed = false;
    HP_AUTO_VEC lines all = list_changes(changes, view, &left_out);
    HP_EACH (line, all) {
        any_changed |= !line->change;
        HP_AUTO_FREE char *name =
            hp_short_name(line->name, HP_MAX(view->width - FIGURES_WIDTH, LEAST_NAME_WIDTH));
        if (line->change)
            add_row(&table, name, line->change, line->unit);
        else
            hp_table_add(&table, HP_INK_DIM, "%s|||||", line->name);
    }
    hp_print(view, "\n");
    hp_table_write(&table, view);
    hp_print(view, "\n");
    if (left_out)
        hp_advise(view, HP_INK_PLAIN, "%zu more changed ({top=0} shows them). ", left_out);
    hp_print(view, "No %sfunction changed by more than its interval.\n",
             any_changed ? "other " : "");
    hp_write_notes(view, &changes->answer.notes, HP_NOTE_CODE_COUNT);
}

// Escapes all that Markdown or HTML could take for markup.
static void write_literal(const char *before, const char *text, const char *after, FILE *out)
{
    HP_AUTO_FREE char *printable = hp_text_printable(text),
                      *escaped = hp_text_escape(printable, "\\`*_[]<>|&~!#@$", "\\%c");
    fprintf(out, "%s%s%s", before, escaped, after);
}

void hp_changes_write_markdown(const void *self, struct hp_view *view)
{
    const struct hp_hotspot_changes *changes = self;
    FILE *out = view->out;
    HP_AUTO_FREE char *verdict = hp_hotspot_changes_verdict(changes);
    write_literal("**", verdict, "**\n\n", out);
    write_literal("A: ", changes->sides[0].selection.run->command, "  \n", out);
    write_literal("B: ", changes->sides[1].selection.run->command, "\n\n", out);
    fputs("| | A | B | Change | 95% interval | |\n|---|--:|--:|--:|--:|---|\n", out);
    HP_AUTO_VEC lines all = list_changes(changes, view, &(size_t){0});
    HP_EACH (line, all) {
        const struct hp_change *change = line->change;
        write_literal(change ? "| " : "| *", line->name, change ? " | " : "* | | | | | |\n", out);
        if (!change)
            continue;
        double pct = hp_change_pct(change, change->b - change->a),
               margin = hp_change_pct(change, change->margin);
        fprintf(out, "%s | %s | ", amount(change->a, line->unit).text,
                amount(change->b, line->unit).text);
        fprintf(out, isnan(pct) ? "new | " : "%+.1f%% | ", pct);
        if (!isnan(margin))
            fprintf(out, "%+.1f%% to %+.1f%%", fmax(pct - margin, -100), pct + margin);
        fprintf(out, " | %s |\n", change->verdict ? hp_verdict_name(change->verdict) : "");
    }
    HP_EACH (note, changes->answer.notes) {
        HP_AUTO_FREE char *sentence = hp_note_describe(note, &view->wording);
        write_literal(note == changes->answer.notes.items ? "\n- " : "- ", sentence, "\n", out);
    }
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
