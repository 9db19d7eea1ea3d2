#include "store/insert.h"

#include "store/blob.h"
#include "store/terms.h"

static void add_cells(hp_values *cells, const struct hp_value *row, size_t width)
{
    for (size_t i = 0; i < width; i++)
        HP_PUSH(*cells, row[i]);
}

#define ADD_ROW(cells, ...)                                                                        \
    add_cells(&(cells), HP_VALUES(__VA_ARGS__), HP_COUNT(HP_VALUES(__VA_ARGS__)))

// The rows that refer to runs, gathered so that each table takes one statement.
struct details {
    hp_values labels, metrics, terms, blobs;
};

static void details_deinit(struct details *details)
{
    free(details->labels.items);
    free(details->metrics.items);
    free(details->terms.items);
    free(details->blobs.items);
}

static void add_details(const struct hp_run *run, struct hp_value serial, const hp_bytes *blob,
                        struct details *details)
{
    int ordinal = 0;
    HP_EACH_JSON (label, run->labels) {
        ADD_ROW(details->labels, serial, HP_INTEGER(ordinal), HP_TEXT(label->string),
                HP_TEXT(label->valuestring));
        ordinal++;
    }
    HP_EACH (metric, run->metrics)
        ADD_ROW(details->metrics, serial, HP_INTEGER(metric - run->metrics.items),
                HP_TEXT(metric->name), HP_TEXT(metric->unit), HP_REAL(metric->value));
    HP_AUTO_VEC hp_terms terms = hp_terms_of_run(run);
    HP_EACH (term, terms)
        ADD_ROW(details->terms, HP_INTEGER(*term), HP_INTEGER(run->started_ns), serial);
    ADD_ROW(details->blobs, serial, HP_BYTES(blob->items, blob->count));
}

static struct hp_error *insert_run(const struct hp_sql *sql, const struct hp_run *run,
                                   struct hp_rows *serial)
{
    const char *find = "SELECT serial FROM hotprof_runs WHERE id = ?";
    // Looking is cheaper than preparing a DELETE with its cascades.
    HP_TRY(hp_sql_query(sql, find, &HP_TEXT(run->id), serial));
    if (serial->count)
        HP_TRY(hp_sql_query(sql, "DELETE FROM hotprof_runs WHERE id = ?", &HP_TEXT(run->id), NULL));
    HP_TRY(hp_sql_query(
        sql,
        "INSERT INTO hotprof_runs (id, kind, command, process_name, started_ns, stored_ns,"
        " wall_seconds, cpu_seconds, system_wide) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        HP_VALUES(HP_TEXT(run->id), HP_TEXT(run->kind), HP_TEXT(run->command),
                  HP_TEXT(run->process_name), HP_INTEGER(run->started_ns),
                  HP_INTEGER(hp_clock_ns(CLOCK_REALTIME)), HP_REAL(run->wall_seconds),
                  HP_REAL(run->cpu_seconds), HP_INTEGER(run->system_wide)),
        NULL));
    return hp_sql_query(sql, find, &HP_TEXT(run->id), serial); // SQLite has RETURNING from 3.35
}

typedef HP_VEC(hp_bytes) blob_list;

static void blob_list_deinit(blob_list *blobs)
{
    HP_EACH (blob, *blobs)
        free(blob->items);
    free(blobs->items);
}

static struct hp_error *insert_all(const struct hp_sql *sql, struct hp_run *const *runs,
                                   const blob_list *blobs)
{
    HP_TRY(hp_sql_script(sql, sql->driver->begin_writing));
    HP_SCOPED(details_deinit) struct details details = {0};
    HP_SCOPED(hp_rows_deinit) struct hp_rows serial = {0};
    for (size_t i = 0; i < blobs->count; i++) {
        HP_TRY(insert_run(sql, runs[i], &serial));
        if (!serial.count)
            return hp_error_create(HP_ERROR_FAILED, "it did not accept the run");
        add_details(runs[i], HP_INTEGER(hp_row(&serial, 0)->integer), &blobs->items[i], &details);
    }
    HP_TRY(hp_sql_insert(sql, "hotprof_labels (run, ordinal, name, value)", 4, &details.labels));
    HP_TRY(hp_sql_insert(sql, "hotprof_metrics (run, ordinal, name, unit, value)", 5,
                         &details.metrics));
    HP_TRY(hp_sql_insert(sql, "hotprof_terms (term, started_ns, run)", 3, &details.terms));
    return hp_sql_insert(sql, "hotprof_blobs (run, data)", 2, &details.blobs);
}

struct hp_error *hp_insert_runs(const struct hp_sql *sql, struct hp_run *const *runs, size_t count)
{
    // Compression comes first, so that the lock is held briefly.
    HP_SCOPED(blob_list_deinit) blob_list blobs = {0};
    for (size_t i = 0; i < count; i++) {
        hp_bytes blob = {0};
        HP_TRY(hp_blob_encode(runs[i], &blob));
        HP_PUSH(blobs, blob);
    }
    return hp_sql_finish(sql, insert_all(sql, runs, &blobs));
}
