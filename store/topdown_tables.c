#include "store/topdown_tables.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"

enum {
    FIRST_PAGE_ROWS = 64
};

// The casts make PostgreSQL's UUID, TIMESTAMPTZ, BOOLEAN and JSONB read as SQLite's columns do.
#define SELECT_RUNS                                                                                \
    "SELECT CAST(run_id AS TEXT) AS id, CAST(started_at AS TEXT) AS started, duration_seconds,"    \
    " process_name, level, CAST(system_wide AS INTEGER), CAST(labels AS TEXT) FROM runs r"

enum run_column {
    ID,
    STARTED_AT,
    DURATION,
    PROCESS_NAME,
    LEVEL,
    SYSTEM_WIDE,
    LABELS
};

struct hp_error *hp_topdown_tables_present(const struct hp_sql *sql, bool *out)
{
    HP_TRY(hp_sql_has_column(sql, "runs", "system_wide", out));
    return *out ? hp_sql_has_column(sql, "samples", "metric_name", out) : NULL;
}

static void add_labels(const char *json, cJSON *labels)
{
    HP_AUTO(cJSON) cJSON *stored = hp_json_parse(json);
    if (!cJSON_IsObject(stored))
        return;
    HP_EACH_JSON (label, stored) {
        HP_AUTO_FREE char *printed = cJSON_IsString(label) ? NULL : hp_json_print(label, false);
        hp_json_add_string(labels, label->string, printed ? printed : label->valuestring);
    }
}

static struct hp_run *outline(const struct hp_value *row)
{
    struct hp_run *run = hp_run_create("collect", row[PROCESS_NAME].text, row[PROCESS_NAME].text);
    snprintf(run->id, sizeof(run->id), "%s", row[ID].text);
    run->started_ns = hp_timestamp_parse(row[STARTED_AT].text);
    run->wall_seconds = row[DURATION].real;
    run->system_wide = row[SYSTEM_WIDE].integer;
    run->stored = run->labelled = true;
    add_labels(row[LABELS].text, run->labels);
    if (!hp_json_get(run->labels, "tma_level") && row[LEVEL].type != HP_VALUE_NULL)
        hp_json_add_string(run->labels, "tma_level", row[LEVEL].text);
    return run;
}

// toplev puts " <" after the unit of a value below its threshold. MUX is not a metric, but the
// share of the time that the counters ran.
static struct hp_error *add_metrics(const struct hp_sql *sql, const char *id, struct hp_run *run)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(hp_sql_query(sql,
                        "SELECT metric_name, rtrim(coalesce(unit, '%'), ' <'), avg(value)"
                        " FROM samples WHERE run_id = ? AND metric_name <> 'MUX'"
                        " GROUP BY 1, 2 ORDER BY min(sample_id)",
                        &HP_TEXT(id), &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const struct hp_value *row = hp_row(&rows, i);
        hp_run_add_metric(run, row[0].text, isfinite(row[2].real) ? row[2].real : NAN, row[1].text);
    }
    return NULL;
}

static bool has_labels(const struct hp_run *run, const cJSON *wanted)
{
    HP_EACH_JSON (label, wanted) {
        const char *value = hp_json_string(run->labels, label->string);
        if (!value || !hp_equal(value, label->valuestring))
            return false;
    }
    return true;
}

// Labels are checked afterwards, since the two databases share no way to look inside JSON.
static struct hp_error *select_page(const struct hp_sql *sql, const struct hp_run_filter *filter,
                                    int64_t offset, int64_t count, struct hp_rows *rows)
{
    struct hp_timestamp earliest = hp_timestamp(hp_time_ago_ns(filter->max_age_seconds));
    HP_SCOPED(hp_statement_deinit) struct hp_statement query = {0};
    hp_statement_add(&query, SELECT_RUNS " WHERE 1 = 1", NULL);
    if (filter->process)
        hp_statement_add(&query, " AND process_name = ?", &HP_TEXT(filter->process));
    if (filter->max_age_seconds > 0)
        hp_statement_add(&query, " AND started_at >= ?", &HP_TEXT(earliest.text));

    if (filter->with_topdown)
        hp_statement_add(&query, " AND EXISTS (SELECT 1 FROM samples s WHERE s.run_id = r.run_id)",
                         NULL);
    hp_statement_add(&query, " ORDER BY started_at DESC, run_id LIMIT ? OFFSET ?",
                     HP_VALUES(HP_INTEGER(count), HP_INTEGER(offset)));
    return hp_sql_run(sql, &query, rows);
}

struct hp_error *hp_topdown_tables_find(const struct hp_sql *sql,
                                        const struct hp_run_filter *filter, hp_run_list *out)
{
    if (filter->with_profile || filter->with_utilisation)
        return NULL;
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    size_t wanted = filter->limit ? filter->limit : SIZE_MAX;
    for (size_t offset = 0, page = FIRST_PAGE_ROWS; wanted; offset += page, page *= 4) {
        HP_TRY(select_page(sql, filter, offset, page, &rows));
        for (size_t i = 0; i < rows.count && wanted; i++) {
            HP_AUTO(hp_run) struct hp_run *run = outline(hp_row(&rows, i));
            if (!has_labels(run, filter->labels))
                continue;
            if (filter->with_metrics)
                HP_TRY(add_metrics(sql, hp_row(&rows, i)[ID].text, run));
            HP_PUSH(*out, HP_MOVE(run));
            wanted--;
        }
        if (rows.count < page)
            break;
    }
    return NULL;
}

struct hp_error *hp_topdown_tables_ids(const struct hp_sql *sql, const char *prefix, int most,
                                       struct hp_rows *out)
{
    return hp_sql_query(sql,
                        "SELECT CAST(run_id AS TEXT) FROM runs WHERE substr(lower(CAST(run_id AS"
                        " TEXT)), 1, length(CAST(? AS TEXT))) = ? ORDER BY 1 LIMIT ?",
                        HP_VALUES(HP_TEXT(prefix), HP_TEXT(prefix), HP_INTEGER(most)), out);
}

struct hp_error *hp_topdown_tables_load(const struct hp_sql *sql, const char *id,
                                        struct hp_run **out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(hp_sql_query(sql, SELECT_RUNS " WHERE run_id = ?", &HP_TEXT(id), &rows));
    if (!rows.count)
        return NULL;
    HP_AUTO(hp_run) struct hp_run *run = outline(hp_row(&rows, 0));
    HP_TRY(add_metrics(sql, id, run));
    *out = HP_MOVE(run);
    return NULL;
}
