#include "store/search.h"

#include "store/terms.h"

enum {
    MOST_TERMS = 200, // SQLite limits the depth of an expression
    ESTIMATE_ROWS = 200
};

static void add_ages(struct hp_statement *query, const struct hp_run_filter *filter)
{
    if (filter->max_age_seconds > 0)
        hp_statement_add(query, " AND t.started_ns >= ?",
                         &HP_INTEGER(hp_time_ago_ns(filter->max_age_seconds)));
    if (filter->min_age_seconds > 0)
        hp_statement_add(query, " AND t.started_ns < ?",
                         &HP_INTEGER(hp_time_ago_ns(filter->min_age_seconds)));
}

// Neither database knows which term is rare, so ask how far back each one's few newest runs
// reach. A term that has fewer is rare enough, and otherwise the one that reaches furthest is the
// sparsest.
static struct hp_error *put_rarest_first(const struct hp_sql *sql,
                                         const struct hp_run_filter *filter, hp_terms *terms)
{
    HP_SCOPED(hp_statement_deinit) struct hp_statement query = {0};
    HP_EACH (term, *terms) {
        hp_statement_add(&query, term == terms->items ? "SELECT " : ", ", NULL);
        hp_statement_add(&query, "(SELECT t.started_ns FROM hotprof_terms t WHERE t.term = ?",
                         &HP_INTEGER(*term));
        add_ages(&query, filter);
        hp_statement_add(&query, " ORDER BY t.started_ns DESC LIMIT 1 OFFSET ?)",
                         &HP_INTEGER(ESTIMATE_ROWS));
    }
    HP_SCOPED(hp_rows_deinit) struct hp_rows reach = {0};
    HP_TRY(hp_sql_run(sql, &query, &reach));
    size_t rarest = 0;
    for (size_t i = 1; i < reach.cells.count; i++)
        if (reach.cells.items[i].integer < reach.cells.items[rarest].integer)
            rarest = i;
    int64_t first = terms->items[rarest];
    terms->items[rarest] = terms->items[0];
    terms->items[0] = first;
    return NULL;
}

// The clauses that choose runs `t`. They walk the first term's index and probe the others'. The
// probes are scalar subqueries, because PostgreSQL turns EXISTS into a join that reads every row.
static void add_conditions(struct hp_statement *query, const struct hp_run_filter *filter,
                           const int64_t *terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hp_statement_add(query,
                         " AND (SELECT 1 FROM hotprof_terms o WHERE o.term = ?"
                         " AND o.started_ns = t.started_ns AND o.run = t.run) = 1",
                         &HP_INTEGER(terms[i]));
    add_ages(query, filter);
}

static struct hp_error *choose_terms(const struct hp_sql *sql, const struct hp_run_filter *filter,
                                     hp_terms *out)
{
    *out = hp_terms_of_filter(filter);
    if (out->count > MOST_TERMS)
        return hp_error_create(HP_ERROR_USAGE, "a search can have at most %d conditions",
                               MOST_TERMS);
    return out->count > 1 ? put_rarest_first(sql, filter, out) : NULL;
}

enum run_column {
    SERIAL,
    ID,
    KIND,
    COMMAND,
    PROCESS_NAME,
    STARTED_NS,
    WALL_SECONDS,
    CPU_SECONDS,
    SYSTEM_WIDE
};

static struct hp_error *select_runs(const struct hp_sql *sql, const char *select,
                                    const struct hp_run_filter *filter,
                                    struct hp_search_position after, struct hp_rows *rows)
{
    HP_AUTO_VEC hp_terms terms = {0};
    HP_TRY(choose_terms(sql, filter, &terms));
    HP_SCOPED(hp_statement_deinit) struct hp_statement query = {0};
    hp_statement_add(&query, select, NULL);
    hp_statement_add(&query,
                     " FROM hotprof_runs WHERE serial IN"
                     " (SELECT t.run FROM hotprof_terms t WHERE t.term = ?",
                     &HP_INTEGER(terms.items[0]));
    add_conditions(&query, filter, terms.items + 1, terms.count - 1);
    if (after.serial)
        hp_statement_add(&query, " AND (t.started_ns, t.run) < (?, ?)",
                         HP_VALUES(HP_INTEGER(after.started_ns), HP_INTEGER(after.serial)));
    if (filter->limit)
        hp_statement_add(&query, " ORDER BY t.started_ns DESC, t.run DESC LIMIT ?",
                         &HP_INTEGER(HP_MIN(filter->limit, (size_t)INT64_MAX)));
    hp_statement_add(&query, ") ORDER BY started_ns DESC, serial DESC", NULL);
    return hp_sql_run(sql, &query, rows);
}

static struct hp_run *outline(const struct hp_value *row)
{
    struct hp_run *run = hp_run_create(row[KIND].text, row[COMMAND].text, row[PROCESS_NAME].text);
    snprintf(run->id, sizeof(run->id), "%s", row[ID].text);
    run->started_ns = row[STARTED_NS].integer;
    run->wall_seconds = row[WALL_SECONDS].real;
    run->cpu_seconds = row[CPU_SECONDS].real;
    run->system_wide = row[SYSTEM_WIDE].integer;
    run->stored = run->labelled = true;
    return run;
}

// `select` gives the serial first, and ends where the list of serials goes.
static struct hp_error *select_details(const struct hp_sql *sql, const char *select,
                                       const hp_values *serials, struct hp_rows *rows)
{
    HP_SCOPED(hp_statement_deinit) struct hp_statement query = {0};
    hp_statement_add(&query, select, NULL);
    hp_statement_add_tuple(&query, serials->items, serials->count);
    hp_statement_add(&query, " ORDER BY run, ordinal", NULL);
    return hp_sql_run(sql, &query, rows);
}

// Appends the outlines of `count` rows from `first`, with their labels and perhaps metrics.
static struct hp_error *add_batch(const struct hp_sql *sql, const struct hp_rows *found,
                                  size_t first, size_t count, bool with_metrics, hp_run_list *out)
{
    HP_SCOPED(hp_map_deinit) struct hp_map places = {0};
    HP_AUTO_VEC hp_values serials = {0};
    for (size_t i = first; i < first + count; i++) {
        const struct hp_value *row = hp_row(found, i);
        hp_map_put(&places, row[SERIAL].integer, 0, HP_PUSH(*out, outline(row)) + 1);
        HP_PUSH(serials, HP_INTEGER(row[SERIAL].integer));
    }

    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(select_details(sql, "SELECT run, name, value FROM hotprof_labels WHERE run IN ",
                          &serials, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const struct hp_value *row = hp_row(&rows, i);
        struct hp_run *run = out->items[hp_map_get(&places, row[0].integer, 0) - 1];
        hp_json_add_string(run->labels, row[1].text, row[2].text);
    }
    if (!with_metrics)
        return NULL;
    HP_TRY(select_details(sql, "SELECT run, name, value, unit FROM hotprof_metrics WHERE run IN ",
                          &serials, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const struct hp_value *row = hp_row(&rows, i);
        struct hp_run *run = out->items[hp_map_get(&places, row[0].integer, 0) - 1];
        hp_run_add_metric(run, row[1].text, row[2].real, row[3].text);
    }
    return NULL;
}

struct hp_error *hp_search_runs(const struct hp_sql *sql, const struct hp_run_filter *filter,
                                struct hp_search_position *position, hp_run_list *out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows found = {0};
    HP_TRY(select_runs(sql,
                       "SELECT serial, id, kind, command, process_name, started_ns, wall_seconds,"
                       " cpu_seconds, system_wide",
                       filter, *position, &found));
    if (found.count) {
        const struct hp_value *last = hp_row(&found, found.count - 1);
        *position = (struct hp_search_position){last[STARTED_NS].integer, last[SERIAL].integer};
    }
    for (size_t first = 0; first < found.count; first += HP_SQL_BATCH_ROWS)
        HP_TRY(add_batch(sql, &found, first, HP_MIN(found.count - first, HP_SQL_BATCH_ROWS),
                         filter->with_metrics, out));
    return NULL;
}

struct hp_error *hp_search_ids(const struct hp_sql *sql, const struct hp_run_filter *filter,
                               struct hp_rows *out)
{
    return select_runs(sql, "SELECT id", filter, (struct hp_search_position){0}, out);
}

struct hp_error *hp_search_last(const struct hp_sql *sql, const struct hp_run_filter *filter,
                                struct hp_rows *out)
{
    HP_AUTO_VEC hp_terms terms = hp_terms_of_filter(filter);
    HP_SCOPED(hp_statement_deinit) struct hp_statement query = {0};
    hp_statement_add(&query,
                     "SELECT id, stored_ns FROM (SELECT id, stored_ns, started_ns, serial AS run"
                     " FROM hotprof_runs) t WHERE 1 = 1",
                     NULL);
    add_conditions(&query, filter, terms.items, terms.count);
    hp_statement_add(&query, " ORDER BY t.run DESC LIMIT 1", NULL);
    return hp_sql_run(sql, &query, out);
}
