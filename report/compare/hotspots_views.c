#include "report/compare/hotspots_views.h"

#include <math.h>

#include "base/text.h"
#include "report/text/csv.h"
#include "report/text/table.h"

enum {
    FIGURES_WIDTH = 58,
    LEAST_NAME_WIDTH = 24
};

static struct hp_figure amount(double value, bool in_seconds)
{
    struct hp_figure figure = hp_seconds(value);
    if (!in_seconds)
        snprintf(figure.text, sizeof(figure.text), "%.4g", value);
    return figure;
}

static enum hp_ink ink_of(const cJSON *change)
{
    const char *direction = hp_json_text(change, "direction");
    return hp_equal(direction, "improved")    ? HP_INK_GREEN
           : hp_equal(direction, "regressed") ? HP_INK_RED
                                              : HP_INK_PLAIN;
}

static void add_row(struct hp_table *table, const char *name, const cJSON *change, bool in_seconds)
{
    double delta = hp_json_number(change, "delta"), pct = hp_json_number(change, "delta_pct");
    double margin = hp_json_number(change, "delta_high") - delta;
    hp_table_add(table, HP_INK_PLAIN, "%s", name);
    hp_table_add(table, HP_INK_PLAIN, "%s", amount(hp_json_number(change, "a"), in_seconds).text);
    hp_table_add(table, HP_INK_PLAIN, "%s", amount(hp_json_number(change, "b"), in_seconds).text);
    hp_table_add(table, ink_of(change), "%s%s", delta > 0 ? "+" : "",
                 amount(delta, in_seconds).text);
    hp_table_add(table, HP_INK_DIM, "%s%s", isnan(margin) ? "" : "± ",
                 isnan(margin) ? "" : amount(margin, in_seconds).text);
    hp_table_add(table, ink_of(change), isnan(pct) ? "new" : "%+.1f%%", pct);
}

static void write_verdict(const struct hp_view *view, FILE *out, bool in_seconds)
{
    const cJSON *total = hp_json_get(view->data, "total");
    const char *what = in_seconds ? "CPU time" : hp_json_text(view->data, "unit");
    double pct = hp_json_number(total, "delta_pct"), margin = hp_json_number(total, "margin_pct");
    if (isnan(pct) || isnan(margin))
        fputs("There are too few samples to compare.\n", out);
    else if (ink_of(total) == HP_INK_PLAIN)
        hp_ink_printf(view, out, HP_INK_BOLD, "No clear change in total %s: %+.1f%% ± %.1f.\n",
                      what, pct, margin);
    else
        hp_ink_printf(view, out, ink_of(total), "B is %s: %.1f%% ± %.1f %s %s than A.\n",
                      !in_seconds ? hp_json_text(total, "direction")
                      : pct < 0   ? "faster"
                                  : "slower",
                      fabs(pct), margin, pct < 0 ? "less" : "more", what);
    const cJSON *wall = hp_json_get(view->data, "wall_seconds");
    if (ink_of(wall) != HP_INK_PLAIN && ink_of(wall) != ink_of(total))
        hp_ink_printf(view, out, ink_of(wall), "But wall time %s: %+.1f%% ± %.1f.\n",
                      hp_json_text(wall, "direction"), hp_json_number(wall, "delta_pct"),
                      hp_json_number(wall, "margin_pct"));
    if (hp_json_bool(view->data, "failed"))
        hp_ink_printf(view, out, HP_INK_RED, "That is more than --fail-above allows.\n");
}

static void write_side(const struct hp_view *view, FILE *out, const char *key, const char *title)
{
    const cJSON *side = hp_json_get(view->data, key);
    HP_AUTO_FREE char *command =
        hp_text_elide(hp_json_text(side, "command"), HP_MAX(view->width - 30, LEAST_NAME_WIDTH));
    double repeats = hp_json_number(side, "repeats");
    fprintf(out, "  %s  %.8s  %s", title, hp_json_text(side, "run_id"), command);
    fprintf(out, repeats > 1 ? " (%.0f repeats)\n" : "\n", repeats);
}

struct hp_error *hp_hotspot_changes_write_text(const struct hp_view *view, FILE *out)
{
    bool in_seconds = hp_equal(hp_json_text(view->data, "unit"), "seconds");
    write_verdict(view, out, in_seconds);
    write_side(view, out, "a", "A");
    write_side(view, out, "b", "B");

    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = "lrrrlr"};
    hp_table_add_titles(&table, "|A|B|change|95%|");
    add_row(&table, in_seconds ? "total CPU time" : "total", hp_json_get(view->data, "total"),
            in_seconds);
    add_row(&table, "wall time", hp_json_get(view->data, "wall_seconds"), true);
    const cJSON *functions = hp_json_get(view->data, "functions"), *function;
    if (cJSON_GetArraySize(functions))
        hp_table_add_titles(&table, "self time of|||||");
    cJSON_ArrayForEach (function, functions) {
        HP_AUTO_FREE char *name = hp_short_name(
            hp_json_text(function, "name"), HP_MAX(view->width - FIGURES_WIDTH, LEAST_NAME_WIDTH));
        add_row(&table, name, function, in_seconds);
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);

    double changed = hp_json_number(view->data, "changed_count"),
           hidden = changed - cJSON_GetArraySize(functions);
    fputc('\n', out);
    if (hidden > 0)
        fprintf(out, "%.0f more changed (--top 0 shows them). ", hidden);
    fprintf(out, "No %sfunction changed by more than its interval.\n", changed > 0 ? "other " : "");
    hp_write_warnings(view, out, hp_json_get(view->data, "warnings"));
    return NULL;
}

struct hp_error *hp_hotspot_changes_write_csv(const struct hp_view *view, FILE *out)
{
    HP_AUTO(cJSON)
    cJSON *rows = hp_allocated(cJSON_Duplicate(hp_json_get(view->data, "functions"), true));
    cJSON *total = hp_allocated(cJSON_Duplicate(hp_json_get(view->data, "total"), true));
    hp_json_add_string(total, "name", "[total]");
    cJSON_InsertItemInArray(rows, 0, total);
    hp_csv_write_rows(
        out, "name,module,a,b,delta,delta_low,delta_high,delta_pct,margin_pct,direction", rows);
    return NULL;
}
