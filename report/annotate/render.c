// The listings as text and as CSV.
#include <math.h>

#include "base/text.h"
#include "report/annotate/listing.h"
#include "report/run/drill_text.h"
#include "report/text/csv.h"
#include "report/text/table.h"

enum {
    FIGURES_WIDTH = 32,
    LEAST_TEXT_WIDTH = 48
};

typedef HP_VEC(const struct hp_annotate_column *) columns;

static bool any_has(const cJSON *rows, const char *key)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        if (hp_json_get(row, key) && !cJSON_IsNull(hp_json_get(row, key)))
            return true;
    return false;
}

static columns further_columns(const cJSON *answer)
{
    columns found = {0};
    HP_EACH_REGISTERED (hp_annotate_columns, set)
        for (const struct hp_annotate_column *column = (*set)->columns; column->key; column++)
            if (any_has(hp_json_get(answer, "lines"), column->key) ||
                any_has(hp_json_get(answer, "instructions"), column->key))
                HP_PUSH(found, column);
    return found;
}

// `row` may be NULL, for empty cells.
static void add_figures(struct hp_table *table, const columns *further, const cJSON *row)
{
    static const char *const shares[] = {"self_share_pct", "share_pct"};
    for (size_t i = 0; i < HP_COUNT(shares); i++) {
        double pct = hp_json_number(row, shares[i]);
        if (pct > 0)
            hp_table_add(table, hp_heat_ink(pct), "%.1f%%", pct);
        else
            hp_table_add(table, HP_INK_PLAIN, "%s", "");
    }
    HP_EACH (column, *further) {
        double value = hp_json_number(row, (*column)->key);
        if (isnan(value))
            hp_table_add(table, HP_INK_PLAIN, "%s", hp_json_text(row, (*column)->key));
        else
            hp_table_add(table, HP_INK_PLAIN, "%.*f%s", (*column)->decimals, value,
                         (*column)->unit ? (*column)->unit : "");
    }
}

// How one of the two listings is laid out.
struct layout {
    const char *key, *title;
    const char *group_key; // rows of one file, or of one module, go under its name
    double (*start)(const cJSON *row), (*end)(const cJSON *row);
    void (*add_cells)(struct hp_table *table, const cJSON *row, int width);
};

static double line_start(const cJSON *row)
{
    return hp_json_number(row, "line");
}

static double line_end(const cJSON *row)
{
    return line_start(row) + 1;
}

static void add_line_cells(struct hp_table *table, const cJSON *row, int width)
{
    // Code reads better wrapped than cut, unless it was generated.
    HP_AUTO_FREE char *text = hp_text_elide(hp_json_text(row, "text"), 3 * width);
    hp_table_add(table, HP_INK_DIM, "%.0f", line_start(row));
    hp_table_add(table, HP_INK_PLAIN, "%s", text);
}

static double instruction_start(const cJSON *row)
{
    return strtoull(hp_json_text(row, "address"), NULL, 16);
}

static double instruction_end(const cJSON *row)
{
    return instruction_start(row) + hp_json_number(row, "length");
}

static void add_instruction_cells(struct hp_table *table, const cJSON *row, int width)
{
    HP_AUTO_FREE char *target = hp_short_name(hp_json_text(row, "target"), width / 2);
    HP_AUTO_FREE char *text =
        hp_format(*target ? "%s <%s>" : "%s%s", hp_json_text(row, "text"), target);
    HP_AUTO_FREE char *place = hp_place_of(row);
    hp_table_add(table, HP_INK_DIM, "%s", hp_json_text(row, "address"));
    if (hp_json_string(row, "file"))
        hp_table_add(table, HP_INK_PLAIN, "%-*s  %s", LEAST_TEXT_WIDTH, text, place);
    else
        hp_table_add(table, HP_INK_PLAIN, "%s", text);
}

// Writes `row` and those after it of the same group. Returns the first of the next.
static const cJSON *write_group(const struct hp_view *view, FILE *out, const struct layout *layout,
                                const columns *further, const cJSON *row)
{
    const char *group = hp_json_text(row, layout->group_key);
    size_t count = further->count + 4;
    HP_AUTO_FREE char *alignment = hp_alloc(count + 1, 1);
    memset(alignment, 'r', count - 1);
    alignment[count - 1] = 'l';
    HP_SCOPED(hp_table_deinit) struct hp_table table = {.alignment = alignment};
    hp_table_add_titles(&table, "self|total");
    HP_EACH (column, *further)
        hp_table_add(&table, HP_INK_DIM, "%s", (*column)->title);
    hp_table_add_titles(&table, layout->title);
    hp_table_add(&table, HP_INK_BOLD, "%s", group);

    for (const cJSON *last = NULL; row && hp_equal(hp_json_text(row, layout->group_key), group);
         last = row, row = row->next) {
        if (last && layout->end(last) != layout->start(row)) {
            add_figures(&table, further, NULL);
            hp_table_add_titles(&table, "…|");
        }
        add_figures(&table, further, row);
        layout->add_cells(&table, row, HP_MAX(view->width - FIGURES_WIDTH, LEAST_TEXT_WIDTH));
    }
    fputc('\n', out);
    hp_table_write(&table, view, out);
    return row;
}

struct hp_error *hp_listing_write_text(const struct hp_view *view, FILE *out)
{
    static const struct layout layouts[] = {
        {"lines", "line", "file", line_start, line_end, add_line_cells},
        {"instructions", "address", "module", instruction_start, instruction_end,
         add_instruction_cells}};
    fprintf(out, "%s in run %.8s; rows are shares of the function's total\n",
            hp_json_text(view->data, "event"), hp_json_text(view->data, "run_id"));
    hp_drill_write_scope(view, out);
    hp_drill_write_focus(view, out);
    hp_write_warnings(view, out, hp_json_get(view->data, "warnings"));
    HP_AUTO_VEC columns further = further_columns(view->data);
    for (size_t i = 0; i < HP_COUNT(layouts); i++)
        for (const cJSON *row = cJSON_GetArrayItem(hp_json_get(view->data, layouts[i].key), 0);
             row;)
            row = write_group(view, out, &layouts[i], &further, row);
    return NULL;
}

struct hp_error *hp_listing_write_csv(const struct hp_view *view, FILE *out)
{
    HP_AUTO_FREE char *keys = hp_strdup("file,line,address,text,self_share_pct,share_pct,self_pct,"
                                        "total_pct,self_seconds,total_seconds,self_samples");
    HP_AUTO_VEC columns further = further_columns(view->data);
    HP_EACH (column, further) {
        HP_AUTO_FREE char *before = keys;
        keys = hp_format("%s,%s", before, (*column)->key);
    }
    HP_AUTO(cJSON)
    cJSON *rows = hp_allocated(cJSON_Duplicate(hp_json_get(view->data, "lines"), true));
    const cJSON *instruction;
    cJSON_ArrayForEach (instruction, hp_json_get(view->data, "instructions"))
        hp_json_add(rows, NULL, cJSON_Duplicate(instruction, true));
    hp_csv_write_rows(out, keys, rows);
    return NULL;
}
