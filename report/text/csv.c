#include "report/text/csv.h"

#include <math.h>

#include "base/text.h"
#include "base/vec.h"

static void begin_cell(struct hp_csv *csv)
{
    if (csv->in_row)
        fputc(',', csv->out);
    csv->in_row = true;
}

void hp_csv_text(struct hp_csv *csv, const char *text)
{
    begin_cell(csv);
    HP_AUTO_FREE char *cell = hp_text_printable(text ? text : "");
    bool is_formula = strspn(cell + strspn(cell, " "), "=+-@");
    // Semicolons too, since they separate cells in many locales.
    const char *quote = is_formula || strpbrk(cell, ",;\"") ? "\"" : "";
    fprintf(csv->out, "%s%s", quote, is_formula ? "'" : "");
    for (const char *c = cell; *c; c++) {
        if (*c == '"')
            fputc('"', csv->out);
        fputc(*c, csv->out);
    }
    fputs(quote, csv->out);
}

// NaN gives an empty cell.
static void write_number(struct hp_csv *csv, double value)
{
    begin_cell(csv);
    if (isfinite(value))
        fprintf(csv->out, "%.15g", value);
}

// A cell for a string, a number or a boolean; an array or object as its JSON; else an empty one.
static void write_value(struct hp_csv *csv, const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        write_number(csv, value->valuedouble);
    } else if (cJSON_IsBool(value) || cJSON_IsArray(value) || cJSON_IsObject(value)) {
        HP_AUTO_FREE char *json = hp_json_print(value, false);
        hp_csv_text(csv, json);
    } else {
        hp_csv_text(csv, cJSON_GetStringValue(value));
    }
}

static void end_row(struct hp_csv *csv)
{
    fputc('\n', csv->out);
    csv->in_row = false;
}

void hp_csv_write_rows(FILE *out, const char *keys, const cJSON *rows)
{
    struct hp_csv csv = {.out = out};
    HP_AUTO_FREE char *copy = hp_strdup(keys);
    HP_AUTO_VEC HP_VEC(const char *) columns = {0};
    for (char *rest = copy, *key; (key = strsep(&rest, ","));) {
        HP_PUSH(columns, key);
        hp_csv_text(&csv, key);
    }
    end_row(&csv);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        HP_EACH (key, columns)
            write_value(&csv, hp_json_get(row, *key));
        end_row(&csv);
    }
}
