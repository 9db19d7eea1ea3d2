#include <math.h>

#include "base/files.h"
#include "base/text.h"
#include "report/memory/columns.h"
#include "report/memory/report.h"
#include "report/scope.h"
#include "report/text/table.h"

enum {
    MOST_COLUMNS = 16,
    FIGURE_COLUMNS_WIDTH = 80,
    LEAST_NAME_WIDTH = 20,
};

static void write_mix(const struct hp_view *view, const cJSON *memory, FILE *out)
{
    static const char *const kinds[] = {"loads", "stores", "branches", "fetches"};
    hp_ink_printf(view, out, HP_INK_BOLD, "\nSampled instructions:");
    const char *separator = " ";
    for (size_t i = 0; i < HP_COUNT(kinds); i++) {
        if (hp_json_get(memory, kinds[i])) {
            fprintf(out, "%s%.0f %s", separator, hp_json_number(memory, kinds[i]), kinds[i]);
            separator = ", ";
        }
    }
    if (hp_json_number(memory, "branches") > 0)
        fprintf(out, " (%.1f%% mispredicted)", hp_json_number(memory, "mispredict_pct"));
    fputc('\n', out);
}

static void write_loads(const struct hp_view *view, const cJSON *memory, FILE *out)
{
    double loads = hp_json_number(memory, "loads"),
           cycles = hp_json_number(memory, "mean_latency_cycles");
    if (!(loads > 0))
        return;
    HP_AUTO_FREE char *sources = hp_strdup("");
    for (const cJSON *source = hp_json_get(memory, "sources")->child; source;
         source = source->next) {
        HP_AUTO_FREE char *before = sources;
        sources = hp_format("%s%s%s %.0f (%.0f%%)", before, *before ? ", " : "",
                            hp_memory_source_title(source->string), source->valuedouble,
                            100 * source->valuedouble / loads);
    }
    hp_write_wrapped(view, out, "  Loads came from ", sources);
    if (!isnan(cycles))
        fprintf(out, "  Latency of %s: %.1f cycles on average, %.0f at most\n",
                hp_equal(hp_json_text(memory, "latency_of"), "loads") ? "loads" : "L1 misses",
                cycles, hp_json_number(memory, "max_latency_cycles"));
}

static void add_figure(struct hp_table *table, const struct hp_annotate_column *column,
                       const cJSON *row)
{
    const char *text = hp_json_string(row, column->key);
    double value = hp_json_number(row, column->key);
    if (text || isnan(value))
        hp_table_add(table, text ? HP_INK_PLAIN : HP_INK_DIM, "%s", text ? text : "-");
    else
        hp_table_add(table, HP_INK_PLAIN, "%.*f%s", column->decimals, value,
                     column->unit ? column->unit : "");
}

static void add_place(struct hp_table *table, const struct hp_view *view, const cJSON *row)
{
    HP_AUTO_FREE char *name = hp_short_name(
        hp_json_text(row, "name"), HP_MAX(LEAST_NAME_WIDTH, view->width - FIGURE_COLUMNS_WIDTH));
    if (hp_json_string(row, "file"))
        hp_table_add(table, HP_INK_PLAIN, "%s:%.0f", hp_basename(hp_json_text(row, "file")),
                     hp_json_number(row, "line"));
    else
        hp_table_add(table, HP_INK_PLAIN, "%s",
                     hp_json_string(row, "address") ? hp_json_text(row, "address") : name);
}

static bool any_has(const cJSON *rows, const char *key)
{
    for (const cJSON *row = rows->child; row; row = row->next)
        if (hp_json_get(row, key))
            return true;
    return false;
}

static void write_rows(const struct hp_view *view, const cJSON *rows, const char *title, FILE *out)
{
    char alignment[MOST_COLUMNS + 2] = "";
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = alignment};
    const struct hp_annotate_column *shown[MOST_COLUMNS];
    size_t count = 0;
    for (const struct hp_annotate_column *column = hp_memory_columns;
         column->key && count < MOST_COLUMNS; column++) {
        if (any_has(rows, column->key)) {
            alignment[count] = 'r';
            shown[count++] = column;
            hp_table_add_titles(&table, column->title);
        }
    }
    alignment[count] = 'l';
    hp_table_add_titles(&table, title);
    for (const cJSON *row = rows->child; row; row = row->next) {
        for (size_t i = 0; i < count; i++)
            add_figure(&table, shown[i], row);
        add_place(&table, view, row);
    }
    if (rows->child)
        hp_table_write(&table, view, out);
}

void hp_memory_write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *memory = hp_json_get(view->data, "memory");
    if (!memory)
        return;
    write_mix(view, memory, out);
    write_loads(view, memory, out);
    if (hp_json_bool(memory, "filtered"))
        fputs("  The event samples only slow accesses, so these rates are among those.\n", out);
    bool by_line = hp_json_get(view->call->args, hp_param_function.name);
    write_rows(view, hp_json_get(memory, by_line ? "lines" : "functions"),
               by_line ? "line" : "function", out);
}
