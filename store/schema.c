#include "store/schema.h"

#include <inttypes.h>

#define OF_A_RUN "run BIGINT NOT NULL REFERENCES hotprof_runs ON DELETE CASCADE"

static struct hp_error *create_version_1(const struct hp_sql *sql)
{
    const struct hp_sql_driver *driver = sql->driver;
    HP_AUTO_FREE char *tables = hp_format(
        "CREATE TABLE hotprof_schema (version INTEGER NOT NULL, written_by TEXT NOT NULL);"
        "INSERT INTO hotprof_schema VALUES (0, '');"
        "CREATE TABLE hotprof_runs (serial %s, id TEXT %s NOT NULL UNIQUE, kind TEXT NOT NULL,"
        " command TEXT NOT NULL, process_name TEXT NOT NULL, started_ns BIGINT NOT NULL,"
        " stored_ns BIGINT NOT NULL, wall_seconds DOUBLE PRECISION, cpu_seconds DOUBLE PRECISION,"
        " system_wide INTEGER NOT NULL);"
        "CREATE TABLE hotprof_labels (" OF_A_RUN ", ordinal INTEGER NOT NULL, name TEXT NOT NULL,"
        " value TEXT NOT NULL, PRIMARY KEY (run, ordinal)) %s;"
        "CREATE TABLE hotprof_metrics (" OF_A_RUN ", ordinal INTEGER NOT NULL, name TEXT NOT NULL,"
        " unit TEXT NOT NULL, value DOUBLE PRECISION, PRIMARY KEY (run, ordinal)) %s;"
        "CREATE TABLE hotprof_terms (term BIGINT NOT NULL, started_ns BIGINT NOT NULL, " OF_A_RUN
        ", PRIMARY KEY (term, started_ns, run)) %s;"
        "CREATE INDEX hotprof_terms_by_run ON hotprof_terms (run);"
        "CREATE TABLE hotprof_blobs (" OF_A_RUN " PRIMARY KEY, data %s NOT NULL)",
        driver->serial_key, driver->bytewise, driver->clustered, driver->clustered,
        driver->clustered, driver->bytes_type);
    return hp_sql_script(sql, tables);
}

// Step N takes the schema from version N to N + 1. A step that has been released never changes.
static struct hp_error *(*const steps[HP_SCHEMA_VERSION])(const struct hp_sql *) = {
    create_version_1,
};

// 0 if there are no tables yet.
static struct hp_error *read_version(const struct hp_sql *sql, int *out)
{
    bool present = false;
    HP_TRY(hp_sql_has_column(sql, "hotprof_schema", "version", &present));
    *out = 0;
    if (!present)
        return NULL;
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(hp_sql_query(sql, "SELECT version, written_by FROM hotprof_schema ORDER BY version DESC",
                        NULL, &rows));
    int64_t version = rows.count ? hp_row(&rows, 0)[0].integer : 0;
    if (version < 1)
        return hp_error_create(HP_ERROR_CORRUPT, "the table hotprof_schema holds no version");
    if (version > HP_SCHEMA_VERSION)
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED,
                            "it has schema version %" PRId64 ", written by %s, which is newer than "
                            "the version %d that hotprof %s knows",
                            version, hp_row(&rows, 0)[1].text, HP_SCHEMA_VERSION, HP_VERSION),
            "use a newer hotprof{|}name another database with {db}");
    *out = version;
    return NULL;
}

static struct hp_error *migrate(const struct hp_sql *sql)
{
    // Another process may have done it while this one waited for the lock.
    int version = 0;
    HP_TRY(hp_sql_script(sql, sql->driver->begin_migrating));
    HP_TRY(read_version(sql, &version));
    for (; version < HP_SCHEMA_VERSION; version++) {
        HP_TRY(steps[version](sql));
        HP_TRY(hp_sql_query(sql, "UPDATE hotprof_schema SET version = ?, written_by = ?",
                            HP_VALUES(HP_INTEGER(version + 1), HP_TEXT("hotprof " HP_VERSION)),
                            NULL));
    }
    return NULL;
}

struct hp_error *hp_schema_prepare(const struct hp_sql *sql, bool create, bool *present)
{
    int version = 0;
    HP_TRY(read_version(sql, &version));
    *present = version || create;
    return *present && version < HP_SCHEMA_VERSION ? hp_sql_finish(sql, migrate(sql)) : NULL;
}
