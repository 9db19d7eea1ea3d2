// One way to run SQL on SQLite and on PostgreSQL. Values are always bound, never spliced in: each
// `?` of a statement takes the next one. A connection belongs to one thread.
#ifndef HP_STORE_SQL_H
#define HP_STORE_SQL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

enum hp_value_type {
    HP_VALUE_NULL,
    HP_VALUE_INTEGER,
    HP_VALUE_REAL,
    HP_VALUE_TEXT,
    HP_VALUE_BYTES
};

// In a result, each member holds the value as that type: 0, NaN and "" for NULL.
struct hp_value {
    enum hp_value_type type;
    int64_t integer;
    double real;
    const char *text;
    size_t size;
};

// A number that is not finite is bound as NULL, and text is first made valid UTF-8.
#define HP_INTEGER(value) ((struct hp_value){.type = HP_VALUE_INTEGER, .integer = (value)})
#define HP_REAL(value) ((struct hp_value){.type = HP_VALUE_REAL, .real = (value)})
#define HP_TEXT(value) ((struct hp_value){.type = HP_VALUE_TEXT, .text = (value)})
#define HP_BYTES(bytes, count)                                                                     \
    ((struct hp_value){.type = HP_VALUE_BYTES, .text = (const char *)(bytes), .size = (count)})
#define HP_VALUES(...) ((const struct hp_value[]){__VA_ARGS__})

typedef HP_VEC(struct hp_value) hp_values;

// A statement that is put together in pieces. Zero is an empty one.
struct hp_statement {
    HP_VEC(char) text;
    hp_values values;
};

void hp_statement_add(struct hp_statement *statement, const char *text,
                      const struct hp_value *values);

// Adds `(?, ?, ...)`.
void hp_statement_add_tuple(struct hp_statement *statement, const struct hp_value *values,
                            size_t count);
void hp_statement_deinit(struct hp_statement *statement);

// A whole result. Zero is an empty one.
struct hp_rows {
    size_t count, width;
    hp_values cells;
    struct hp_arena arena;
};

static inline const struct hp_value *hp_row(const struct hp_rows *rows, size_t index)
{
    return &rows->cells.items[index * rows->width];
}

// For drivers. Copies the text.
void hp_rows_add_cell(struct hp_rows *rows, struct hp_value cell);
void hp_rows_deinit(struct hp_rows *rows);

enum {
    HP_SQL_PATIENCE_MS = 15000, // how long to wait for another process's lock
    HP_SQL_BATCH_ROWS = 500     // keeps a statement within both databases' limits on values
};

// All that differs between the databases.
struct hp_sql_driver {
    // Sets `*connection`, which must be closed even after a failure. Without `create`, a database
    // that is known not to exist leaves it NULL and is no error.
    struct hp_error *(*open)(const char *address, bool create, void **connection);
    void (*close)(void *connection);
    struct hp_error *(*query)(void *connection, const char *text, const hp_values *values,
                              struct hp_rows *rows);
    struct hp_error *(*script)(void *connection, const char *text);
    // The address as it may be shown: without secrets. The caller frees it.
    char *(*describe)(const char *address);
    // Turns off or on the need for room on the disk to make a change, and returns whether it could.
    // It may be NULL. A change that lacked room fails with the `errnum` ENOSPC.
    bool (*spare_disk)(void *connection, bool spare);

    const char *begin_writing;
    const char *begin_migrating; // excludes others who migrate
    const char *find_column;     // gives a row if table ? has column ?
    const char *serial_key, *bytes_type, *bytewise, *clustered;
};

extern const struct hp_sql_driver hp_sqlite_driver, hp_postgres_driver;

// Closing a connection rolls back what was not committed.
struct hp_sql {
    const struct hp_sql_driver *driver;
    void *connection;
};

// `rows` is NULL, or is replaced by the result.
HP_MUST_USE struct hp_error *hp_sql_query(const struct hp_sql *sql, const char *text,
                                          const struct hp_value *values, struct hp_rows *rows);
HP_MUST_USE struct hp_error *hp_sql_run(const struct hp_sql *sql,
                                        const struct hp_statement *statement, struct hp_rows *rows);

// Several statements without values.
HP_MUST_USE struct hp_error *hp_sql_script(const struct hp_sql *sql, const char *text);

// Inserts rows of `width` cells. `into` is a table with its columns.
HP_MUST_USE struct hp_error *hp_sql_insert(const struct hp_sql *sql, const char *into, size_t width,
                                           const hp_values *cells);

// Commits unless given an error, and otherwise rolls back and returns that error.
HP_MUST_USE struct hp_error *hp_sql_finish(const struct hp_sql *sql, struct hp_error *error);

HP_MUST_USE struct hp_error *hp_sql_has_column(const struct hp_sql *sql, const char *table,
                                               const char *column, bool *out);

#endif
