// The PostgreSQL driver.
#include <inttypes.h>
#include <libpq-fe.h>

#include "base/library.h"
#include "base/text.h"
#include "store/sql.h"

// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(PQclear) X(PQconnectdbParams) X(PQconninfoFree) X(PQconninfoParse) X(PQerrorMessage)         \
    X(PQexec) X(PQexecParams) X(PQfinish) X(PQfreemem) X(PQftype) X(PQgetisnull) X(PQgetlength)    \
    X(PQgetvalue) X(PQnfields) X(PQntuples) X(PQresultErrorField) X(PQresultStatus)                \
    X(PQsetNoticeProcessor) X(PQstatus) X(PQunescapeBytea)
// clang-format on
HP_LAZY_LIBRARY(pq, "libpq.so.5", "libpq5", FUNCTIONS)

// The numbers of built-in types, from pg_type. Text is left for the server to infer.
static const Oid type_of[] = {
    [HP_VALUE_INTEGER] = 20, [HP_VALUE_REAL] = 701, [HP_VALUE_BYTES] = 17};

static struct hp_error *failure(const char *message)
{
    return hp_error_create(HP_ERROR_FAILED, "%.*s", (int)strcspn(message, "\n"), message);
}

static struct hp_error *check(PGconn *connection, const PGresult *result)
{
    ExecStatusType status = pq.PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return NULL;
    const char *message = pq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    return failure(message ? message : pq.PQerrorMessage(connection));
}

static struct hp_error *script(void *connection, const char *text)
{
    PGresult *result = pq.PQexec(connection, text);
    struct hp_error *error = check(connection, result);
    pq.PQclear(result);
    return error;
}

static const char *option(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++)
        if (hp_equal(options->keyword, keyword) && options->val)
            return options->val;
    return "";
}

// An unescaped '@' or '/' in a password makes libpq take its pieces for other parts of the address.
static PQconninfoOption *parse(const char *address)
{
    PQconninfoOption *options = pq.PQconninfoParse(address, NULL);
    const char *host = option(options, "host"), *port = option(options, "port");
    if ((*host && *host != '/' && strchr(host + 1, '@')) || port[strspn(port, "0123456789,")] ||
        (*port && strchr(option(options, "dbname"), '@'))) {
        pq.PQconninfoFree(options);
        return NULL;
    }
    return options;
}

static char *describe(const char *address)
{
    HP_AUTO(hp_error) struct hp_error *unloaded = pq_load();
    PQconninfoOption *options = unloaded ? NULL : parse(address);
    if (!options)
        return hp_strdup("postgresql://");
    const char *port = option(options, "port");
    char *name = hp_format("postgresql://%s%s%s/%s", option(options, "host"), *port ? ":" : "",
                           port, option(options, "dbname"));
    pq.PQconninfoFree(options);
    return name;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static struct hp_error *open_server(const char *address, bool create, void **connection)
{
    (void)create;
    HP_TRY(pq_load());
    // libpq's own complaint would quote the password.
    PQconninfoOption *options = parse(address);
    if (!options)
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "the address is malformed"),
                             "write postgresql://USER:PASSWORD@HOST:PORT/NAME, with special "
                             "characters percent-encoded");
    pq.PQconninfoFree(options);

    // What comes before "dbname" is a default, which the address may override.
    HP_AUTO_FREE char *patience = hp_format("%d", HP_SQL_PATIENCE_MS);
    const char *keywords[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                              "dbname",          "client_encoding",  NULL};
    const char *values[] = {
        getenv("PGCONNECT_TIMEOUT") ? NULL : "5", patience, "hotprof", address, "UTF8", NULL};
    *connection = hp_allocated(pq.PQconnectdbParams(keywords, values, true));
    if (pq.PQstatus(*connection) != CONNECTION_OK)
        return failure(pq.PQerrorMessage(*connection));
    pq.PQsetNoticeProcessor(*connection, ignore_notice, NULL);
    // The planner cannot tell a common term from a rare one. Left free to sort, it reads all the
    // runs of a common one in order to give the newest few.
    HP_AUTO_FREE char *settings =
        hp_format("SET enable_sort = off; SET jit = off; SET lock_timeout = %s;"
                  " SET datestyle = ISO; SET extra_float_digits = 3",
                  patience);
    return script(*connection, settings);
}

static void close_server(void *connection)
{
    pq.PQfinish(connection);
}

// Turns each `?` into `$1`, `$2` and so on.
static char *number_marks(const char *text)
{
    char *numbered = NULL;
    size_t size = 0;
    FILE *out = hp_allocated(open_memstream(&numbered, &size));
    for (int count = 0; *text; text++) {
        if (*text == '?')
            fprintf(out, "$%d", ++count);
        else
            fputc(*text, out);
    }
    fclose(out);
    return numbered;
}

static const char *spell(const struct hp_value *value, struct hp_arena *arena)
{
    if (value->type != HP_VALUE_INTEGER && value->type != HP_VALUE_REAL)
        return value->type == HP_VALUE_NULL ? NULL : value->text;
    HP_AUTO_FREE char *text = value->type == HP_VALUE_REAL ? hp_format("%.17g", value->real)
                                                           : hp_format("%" PRId64, value->integer);
    return hp_arena_copy(arena, text, strlen(text) + 1);
}

static void add_cell(const PGresult *result, int row, int column, struct hp_rows *rows)
{
    const char *text = pq.PQgetvalue(result, row, column);
    if (pq.PQgetisnull(result, row, column)) {
        hp_rows_add_cell(rows, (struct hp_value){.type = HP_VALUE_NULL});
    } else if (pq.PQftype(result, column) == type_of[HP_VALUE_BYTES]) {
        size_t size = 0;
        unsigned char *bytes = hp_allocated(pq.PQunescapeBytea((const unsigned char *)text, &size));
        hp_rows_add_cell(rows, HP_BYTES(bytes, size));
        pq.PQfreemem(bytes);
    } else {
        hp_rows_add_cell(rows, (struct hp_value){HP_VALUE_TEXT, strtoll(text, NULL, 10),
                                                 strtod(text, NULL), text,
                                                 pq.PQgetlength(result, row, column)});
    }
}

static struct hp_error *query(void *connection, const char *text, const hp_values *values,
                              struct hp_rows *rows)
{
    size_t count = values->count;
    HP_SCOPED(hp_arena_deinit) struct hp_arena arena = {0};
    HP_AUTO_FREE Oid *types = hp_alloc(count, sizeof(*types));
    HP_AUTO_FREE const char **texts = hp_alloc(count, sizeof(*texts));
    HP_AUTO_FREE int *sizes = hp_alloc(count, sizeof(*sizes));
    HP_AUTO_FREE int *binary = hp_alloc(count, sizeof(*binary));
    for (size_t i = 0; i < count; i++) {
        const struct hp_value *value = &values->items[i];
        types[i] = type_of[value->type];
        texts[i] = spell(value, &arena);
        sizes[i] = value->size;
        binary[i] = value->type == HP_VALUE_BYTES;
    }
    HP_AUTO_FREE char *numbered = number_marks(text);
    PGresult *result = pq.PQexecParams(connection, numbered, count, types, texts, sizes, binary, 0);
    struct hp_error *error = check(connection, result);
    rows->width = pq.PQnfields(result);
    for (int row = 0; !error && row < pq.PQntuples(result); row++)
        for (size_t column = 0; column < rows->width; column++)
            add_cell(result, row, column, rows);
    pq.PQclear(result);
    return error;
}

const struct hp_sql_driver hp_postgres_driver = {
    .open = open_server,
    .close = close_server,
    .query = query,
    .script = script,
    .describe = describe,
    .begin_writing = "BEGIN ISOLATION LEVEL READ COMMITTED",
    // The number is "hotprof" in ASCII.
    .begin_migrating =
        "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(29395943471345510)",
    .find_column = "SELECT 1 FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid "
                   "WHERE c.relname = ? AND a.attname = ? AND pg_table_is_visible(c.oid)",
    .serial_key = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
    .bytes_type = "BYTEA",
    .bytewise = "COLLATE \"C\"",
    .clustered = "",
};
