#include "report/text/csv.h"

#include "base/text.h"

char *hp_csv_cell(const char *text, bool always_quoted)
{
    HP_AUTO_FREE char *printable = hp_text_printable(text),
                      *cell = hp_text_escape(printable, "\"", "\"\"");
    bool is_formula = strspn(cell + strspn(cell, " "), "=+-@");
    // Semicolons too, since they separate cells in many locales.
    const char *quote = always_quoted || is_formula || strpbrk(cell, ",;\"") ? "\"" : "";
    return hp_format("%s%s%s%s", quote, is_formula ? "'" : "", cell, quote);
}

// An array or an object is given as its JSON.
static char *cell_of(const cJSON *value)
{
    if (!value || cJSON_IsNull(value))
        return hp_strdup("");
    if (cJSON_IsNumber(value))
        return hp_format("%.15g", value->valuedouble);
    HP_AUTO_FREE char *json = cJSON_IsString(value) ? NULL : hp_json_print(value, false);
    return hp_csv_cell(json ? json : value->valuestring, false);
}

void hp_csv_write_rows(FILE *out, const char *keys, const cJSON *rows)
{
    fprintf(out, "%s\n", keys);
    HP_EACH_JSON (row, rows) {
        HP_AUTO_FREE char *copy = hp_strdup(keys);
        for (char *rest = copy, *key; (key = strsep(&rest, ","));) {
            HP_AUTO_FREE char *cell = cell_of(hp_json_get(row, key));
            fprintf(out, "%s%c", cell, rest ? ',' : '\n');
        }
    }
}
