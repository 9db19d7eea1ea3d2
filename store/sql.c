#include "store/sql.h"

#include <math.h>

#include "base/text.h"

void hp_statement_add(struct hp_statement *statement, const char *text,
                      const struct hp_value *values)
{
    size_t length = strlen(text);
    HP_RESERVE(statement->text, statement->text.count + length + 1);
    memcpy(statement->text.items + statement->text.count, text, length + 1);
    statement->text.count += length;
    for (const char *mark = text; values && (mark = strchr(mark, '?')); mark++)
        HP_PUSH(statement->values, *values++);
}

void hp_statement_add_tuple(struct hp_statement *statement, const struct hp_value *values,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        hp_statement_add(statement, i ? ",?" : "(?", &values[i]);
    hp_statement_add(statement, ")", NULL);
}

void hp_statement_deinit(struct hp_statement *statement)
{
    free(statement->text.items);
    free(statement->values.items);
}

void hp_rows_add_cell(struct hp_rows *rows, struct hp_value cell)
{
    char *copy = hp_arena_alloc(&rows->arena, cell.size + 1);
    if (cell.size)
        memcpy(copy, cell.text, cell.size);
    copy[cell.size] = '\0';
    cell.text = copy;
    cell.real = cell.type == HP_VALUE_NULL ? NAN : cell.real;
    HP_PUSH(rows->cells, cell);
    rows->count = rows->cells.count / rows->width;
}

void hp_rows_deinit(struct hp_rows *rows)
{
    free(rows->cells.items);
    hp_arena_deinit(&rows->arena);
    *rows = (struct hp_rows){0};
}

struct hp_error *hp_sql_run(const struct hp_sql *sql, const struct hp_statement *statement,
                            struct hp_rows *rows)
{
    HP_SCOPED(hp_arena_deinit) struct hp_arena texts = {0};
    HP_AUTO_VEC hp_values values = {0};
    HP_EACH (given, statement->values) {
        struct hp_value value = *given;
        if (value.type == HP_VALUE_REAL && !isfinite(value.real))
            value.type = HP_VALUE_NULL;
        if (value.type == HP_VALUE_TEXT) {
            HP_AUTO_FREE char *valid = hp_text_valid(value.text);
            value.size = strlen(valid);
            value.text = hp_arena_copy(&texts, valid, value.size + 1);
        }
        HP_PUSH(values, value);
    }
    HP_SCOPED(hp_rows_deinit) struct hp_rows ignored = {0};
    rows = rows ? rows : &ignored;
    hp_rows_deinit(rows);
    return sql->driver->query(sql->connection, statement->text.items, &values, rows);
}

struct hp_error *hp_sql_query(const struct hp_sql *sql, const char *text,
                              const struct hp_value *values, struct hp_rows *rows)
{
    HP_SCOPED(hp_statement_deinit) struct hp_statement statement = {0};
    hp_statement_add(&statement, text, values);
    return hp_sql_run(sql, &statement, rows);
}

struct hp_error *hp_sql_script(const struct hp_sql *sql, const char *text)
{
    return sql->driver->script(sql->connection, text);
}

struct hp_error *hp_sql_insert(const struct hp_sql *sql, const char *into, size_t width,
                               const hp_values *cells)
{
    for (size_t next = 0; next < cells->count;) {
        HP_SCOPED(hp_statement_deinit) struct hp_statement insert = {0};
        hp_statement_add(&insert, "INSERT INTO ", NULL);
        hp_statement_add(&insert, into, NULL);
        for (size_t row = 0; row < HP_SQL_BATCH_ROWS && next < cells->count; row++, next += width) {
            hp_statement_add(&insert, row ? "," : " VALUES ", NULL);
            hp_statement_add_tuple(&insert, &cells->items[next], width);
        }
        HP_TRY(hp_sql_run(sql, &insert, NULL));
    }
    return NULL;
}

struct hp_error *hp_sql_finish(const struct hp_sql *sql, struct hp_error *error)
{
    if (!error)
        error = hp_sql_script(sql, "COMMIT");
    if (error)
        hp_error_destroy(hp_sql_script(sql, "ROLLBACK"));
    return error;
}

struct hp_error *hp_sql_has_column(const struct hp_sql *sql, const char *table, const char *column,
                                   bool *out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(hp_sql_query(sql, sql->driver->find_column, HP_VALUES(HP_TEXT(table), HP_TEXT(column)),
                        &rows));
    *out = rows.count;
    return NULL;
}
