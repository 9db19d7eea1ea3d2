#include "tests/report/topdown/fixture.h"

#include <math.h>

#include "tma/guide/names.h"

void legacy_enter(void)
{
    scratch_enter();
    require_tool("sqlite3");
    shell_ok("sqlite3 legacy.db <\"$SOURCE\"/tests/report/topdown/legacy.sql");
}

const char *column(const cJSON *rows, const char *key)
{
    static char text[4096];
    size_t used = 0;
    *text = '\0';
    HP_EACH_JSON (row, rows) {
        const char *string = hp_json_string(row, key);
        double number =
            isnan(hp_json_number(row, key)) ? NAN : hp_json_number(row, key); // never -nan
        HP_AUTO_FREE char *cell =
            string ? hp_strdup(hp_name_leaf(string)) : hp_format("%g", number);
        used += snprintf(text + used, sizeof(text) - used, "%s%s", used ? " " : "", cell);
        cr_assert_lt(used, sizeof(text));
    }
    return text;
}

const cJSON *row_for(const cJSON *rows, const char *path)
{
    HP_EACH_JSON (row, rows)
        if (hp_equal(hp_json_text(row, "metric_name"), path))
            return row;
    cr_assert_fail("no row for %s among: %s", path, column(rows, "metric_name"));
    return NULL;
}

void assert_fails(struct outcome outcome, int status, const char *message)
{
    cr_assert_eq(outcome.status, status, "status %d, not %d: %s", outcome.status, status,
                 outcome.err);
    assert_contains(outcome.err, message);
}
