// The SQLite driver. It leaves the journal mode alone: a new file gets a rollback journal, which
// works on network file systems and in read-only directories, and topdown-profiler's keeps its WAL.
#include <errno.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "base/output_file.h"
#include "base/text.h"
#include "store/sql.h"

static struct hp_error *failure(sqlite3 *db)
{
    int code = sqlite3_errcode(db), errnum = sqlite3_system_errno(db);
    if (code == SQLITE_FULL || ((code == SQLITE_CANTOPEN || code == SQLITE_IOERR) &&
                                (errnum == ENOSPC || errnum == EDQUOT))) {
        struct hp_error *error = hp_error_create(HP_ERROR_FAILED, "database or disk is full");
        error->errnum = ENOSPC;
        return error;
    }
    if (errnum && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR))
        return hp_error_create(HP_ERROR_FAILED, "%s (%s)", sqlite3_errmsg(db), strerror(errnum));
    bool corrupt = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return hp_error_create(corrupt ? HP_ERROR_CORRUPT : HP_ERROR_FAILED, "%s", sqlite3_errmsg(db));
}

static struct hp_error *script(void *db, const char *text)
{
    return sqlite3_exec(db, text, NULL, NULL, NULL) == SQLITE_OK ? NULL : failure(db);
}

static struct hp_error *open_file(const char *path, bool create, void **connection)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return hp_error_create(HP_ERROR_FAILED, "it is not a regular file");
    } else if (errno != ENOENT) {
        return hp_error_from_errno(errno, "cannot reach it");
    } else if (!create) {
        return NULL;
    } else {
        HP_TRY(hp_make_parents(path, 0700));
    }

    // To SQLite, ":memory:" and "file:..." are not names of files.
    HP_AUTO_FREE char *plain = hp_format("%s%s", *path == '/' ? "" : "./", path);
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(
        plain, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0),
        NULL);
    *connection = hp_allocated(db);
    if (code != SQLITE_OK)
        return failure(db);
    sqlite3_busy_timeout(db, HP_SQL_PATIENCE_MS);
    return script(db, "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
}

static void close_file(void *db)
{
    sqlite3_close(db);
}

static int bind(sqlite3_stmt *statement, int index, const struct hp_value *value)
{
    switch (value->type) {
    case HP_VALUE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case HP_VALUE_REAL:
        return sqlite3_bind_double(statement, index, value->real);
    case HP_VALUE_TEXT:
        return sqlite3_bind_text(statement, index, value->text, -1, SQLITE_STATIC);
    case HP_VALUE_BYTES:
        return sqlite3_bind_blob64(statement, index, value->text, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

static struct hp_value read_cell(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return (struct hp_value){.type = HP_VALUE_NULL};
    struct hp_value cell = {.type = HP_VALUE_BYTES};
    cell.integer = sqlite3_column_int64(statement, column);
    cell.real = sqlite3_column_double(statement, column);
    cell.text = sqlite3_column_blob(statement, column);
    cell.size = sqlite3_column_bytes(statement, column);
    return cell;
}

static struct hp_error *query(void *db, const char *text, const hp_values *values,
                              struct hp_rows *rows)
{
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, text, -1, &statement, NULL);
    for (size_t i = 0; code == SQLITE_OK && i < values->count; i++)
        code = bind(statement, i + 1, &values->items[i]);
    rows->width = sqlite3_column_count(statement);
    if (code == SQLITE_OK)
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            for (size_t column = 0; column < rows->width; column++)
                hp_rows_add_cell(rows, read_cell(statement, column));
    struct hp_error *error = code == SQLITE_DONE ? NULL : failure(db);
    sqlite3_finalize(statement);
    return error;
}

// Keeps the journal in memory. That is safe only where a page is overwritten in place: a file
// system that copies it could fail half way, and again when rolling back.
static bool spare_disk(void *db, bool spare)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows mode = {0};
    HP_AUTO(hp_error)
    struct hp_error *error = query(db, "PRAGMA journal_mode", &(hp_values){0}, &mode);
    struct statfs system;
    if (error || !mode.cells.count || hp_equal(mode.cells.items[0].text, "wal") ||
        statfs(sqlite3_db_filename(db, "main"), &system) < 0 ||
        (system.f_type != EXT4_SUPER_MAGIC && system.f_type != XFS_SUPER_MAGIC &&
         system.f_type != TMPFS_MAGIC && system.f_type != OVERLAYFS_SUPER_MAGIC))
        return false;
    error = script(db, spare ? "PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY;"
                               "PRAGMA cache_spill = OFF"
                             : "PRAGMA journal_mode = DELETE; PRAGMA cache_spill = ON");
    return !error;
}

const struct hp_sql_driver hp_sqlite_driver = {
    .open = open_file,
    .close = close_file,
    .query = query,
    .script = script,
    .describe = hp_strdup,
    .spare_disk = spare_disk,
    .begin_writing = "BEGIN IMMEDIATE",
    // The pragma makes a new file shrink when runs are deleted.
    .begin_migrating = "PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE",
    .find_column = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?",
    .serial_key = "INTEGER PRIMARY KEY",
    .bytes_type = "BLOB",
    .bytewise = "",
    .clustered = "WITHOUT ROWID",
};
