#include "store/store.h"

#include <ctype.h>

#include "base/text.h"
#include "store/blob.h"
#include "store/delete.h"
#include "store/insert.h"
#include "store/place.h"
#include "store/schema.h"
#include "store/search.h"
#include "store/topdown_tables.h"

struct hp_store {
    struct hp_sql sql;
    char *name;
    bool has_own_tables, has_topdown_tables;
};

static struct hp_error *named(const struct hp_store *store, struct hp_error *error)
{
    return hp_error_context(error, "database '%s'", store->name);
}

struct hp_error *hp_store_open(const char *database, bool create, struct hp_store **out)
{
    struct hp_place place;
    HP_TRY(hp_place_choose(database, &place));
    HP_AUTO_FREE char *address = place.address;
    HP_AUTO(hp_store) struct hp_store *store = HP_NEW(struct hp_store);
    store->sql.driver = place.driver;
    store->name = place.driver->describe(address);
    HP_TRY(named(store, place.driver->open(address, create, &store->sql.connection)));
    if (store->sql.connection) {
        HP_TRY(named(store, hp_schema_prepare(&store->sql, create, &store->has_own_tables)));
        HP_TRY(named(store, hp_topdown_tables_present(&store->sql, &store->has_topdown_tables)));
    }
    *out = HP_MOVE(store);
    return NULL;
}

void hp_store_close(struct hp_store *store)
{
    if (!store)
        return;
    if (store->sql.connection)
        store->sql.driver->close(store->sql.connection);
    free(store->name);
    free(store);
}

struct hp_error *hp_store_put(struct hp_store *store, struct hp_run *const *runs, size_t count)
{
    return named(store, hp_insert_runs(&store->sql, runs, count));
}

static struct hp_error *find_theirs(const struct hp_store *store,
                                    const struct hp_run_filter *filter, hp_run_list *out)
{
    return store->has_topdown_tables ? hp_topdown_tables_find(&store->sql, filter, out) : NULL;
}

// A search of both kinds of table, whose runs are merged, newest first.
struct search {
    struct hp_run_filter filter; // its limit is that of one look at hotprof's own tables
    struct hp_search_position position;
    hp_run_list own, theirs;
    size_t own_taken, theirs_taken;
    bool own_ended;
};

static void search_deinit(struct search *search)
{
    hp_run_list_deinit(&search->own);
    hp_run_list_deinit(&search->theirs);
}

// Fills `out` up to `count` runs, or with all that are left.
static struct hp_error *take_runs(const struct hp_store *store, struct search *search, size_t count,
                                  hp_run_list *out)
{
    hp_run_list *own = &search->own, *theirs = &search->theirs;
    while (out->count < count) {
        if (search->own_taken == own->count && store->has_own_tables && !search->own_ended) {
            own->count = search->own_taken = 0;
            HP_TRY(
                named(store, hp_search_runs(&store->sql, &search->filter, &search->position, own)));
            search->own_ended = !search->filter.limit || own->count < search->filter.limit;
        }
        size_t a = search->own_taken, b = search->theirs_taken;
        if (a == own->count && b == theirs->count)
            break;
        bool take_own = b == theirs->count || (a < own->count && own->items[a]->started_ns >=
                                                                     theirs->items[b]->started_ns);
        struct hp_run **next =
            take_own ? &own->items[search->own_taken++] : &theirs->items[search->theirs_taken++];
        HP_PUSH(*out, HP_MOVE(*next));
    }
    return NULL;
}

struct hp_error *hp_store_find(struct hp_store *store, const struct hp_run_filter *filter,
                               hp_run_list *out)
{
    *out = (hp_run_list){0};
    HP_SCOPED(search_deinit) struct search search = {.filter = *filter};
    HP_TRY(named(store, find_theirs(store, filter, &search.theirs)));
    return take_runs(store, &search, filter->limit ? filter->limit : SIZE_MAX, out);
}

struct hp_error *hp_store_walk(struct hp_store *store, struct hp_run_filter filter,
                               bool (*visit)(void *context, const hp_run_list *page, bool is_last),
                               void *context)
{
    size_t left = filter.limit ? filter.limit : SIZE_MAX;
    HP_SCOPED(search_deinit) struct search search = {.filter = filter};
    search.filter.limit = HP_MIN(left, HP_SQL_BATCH_ROWS);
    HP_TRY(named(store, find_theirs(store, &filter, &search.theirs)));
    for (bool goes_on = true; goes_on;) {
        HP_SCOPED(hp_run_list_deinit) hp_run_list page = {0};
        HP_TRY(take_runs(store, &search, HP_MIN(left, HP_SQL_BATCH_ROWS), &page));
        left -= page.count;
        bool is_last = !left || page.count < HP_SQL_BATCH_ROWS;
        goes_on = visit(context, &page, is_last) && !is_last;
    }
    return NULL;
}

static struct hp_run_ref ref_to(const char *id, bool read_only)
{
    struct hp_run_ref ref = {.read_only = read_only};
    snprintf(ref.id, sizeof(ref.id), "%s", id);
    return ref;
}

struct hp_error *hp_store_find_own_refs(struct hp_store *store, const struct hp_run_filter *filter,
                                        hp_run_refs *out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows ids = {0};
    if (store->has_own_tables)
        HP_TRY(named(store, hp_search_ids(&store->sql, filter, &ids)));
    HP_EACH (id, ids.cells)
        HP_PUSH(*out, ref_to(id->text, false));
    return NULL;
}

static struct hp_error *resolve_last(const struct hp_store *store, struct hp_run_filter filter,
                                     struct hp_run_ref *out)
{
    filter.limit = 1;
    filter.with_metrics = false;
    HP_SCOPED(hp_rows_deinit) struct hp_rows own = {0};
    HP_SCOPED(hp_run_list_deinit) hp_run_list theirs = {0};
    if (store->has_own_tables)
        HP_TRY(named(store, hp_search_last(&store->sql, &filter, &own)));
    HP_TRY(named(store, find_theirs(store, &filter, &theirs)));
    if (theirs.count && (!own.count || theirs.items[0]->started_ns > hp_row(&own, 0)[1].integer))
        *out = ref_to(theirs.items[0]->id, true);
    else if (own.count)
        *out = ref_to(hp_row(&own, 0)[0].text, false);
    else
        return hp_error_hint(
            hp_error_create(HP_ERROR_NO_MATCHING_RUN, "no %s is stored in '%s'",
                            filter.process || cJSON_GetArraySize(filter.labels) ? "matching run"
                            : filter.with_profile                               ? "run with samples"
                            : filter.with_topdown || filter.with_utilisation    ? "run of that kind"
                                                                                : "run",
                            store->name),
            "{record} makes one, and {list} shows them");
    return NULL;
}

static struct hp_error *not_found(const struct hp_store *store, const char *name)
{
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNKNOWN_RUN, "run '%.64s' not found in '%s'", name, store->name),
        name && strpbrk(name, "./") ? "if that is a file, {import=FILE} makes a run of it"
                                    : "{list} shows the stored runs");
}

// Two of each source are enough to tell whether a prefix is unique.
static struct hp_error *find_prefix(const struct hp_store *store, const char *prefix,
                                    hp_run_refs *out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_AUTO_FREE char *beyond = hp_format("%s~", prefix);
    if (store->has_own_tables)
        HP_TRY(hp_sql_query(
            &store->sql, "SELECT id FROM hotprof_runs WHERE id >= ? AND id < ? ORDER BY id LIMIT 2",
            HP_VALUES(HP_TEXT(prefix), HP_TEXT(beyond)), &rows));
    HP_EACH (id, rows.cells)
        HP_PUSH(*out, ref_to(id->text, false));

    if (!store->has_topdown_tables)
        return NULL;
    HP_TRY(hp_topdown_tables_ids(&store->sql, prefix, 2, &rows));
    HP_EACH (id, rows.cells)
        HP_PUSH(*out, ref_to(id->text, true));
    return NULL;
}

struct hp_error *hp_store_resolve(struct hp_store *store, const char *name,
                                  const struct hp_run_filter *filter, struct hp_run_ref *out)
{
    HP_AUTO_FREE char *copy = hp_strdup(name ? name : "last");
    char *prefix = hp_trim(copy);
    for (char *c = prefix; *c; c++)
        *c = tolower((unsigned char)*c);
    if (hp_equal(prefix, "last"))
        return resolve_last(store, filter ? *filter : (struct hp_run_filter){0}, out);

    HP_AUTO_VEC hp_run_refs found = {0};
    if (*prefix)
        HP_TRY(named(store, find_prefix(store, prefix, &found)));
    HP_EACH (ref, found) {
        if (found.count == 1 || hp_equal(ref->id, prefix)) {
            *out = *ref;
            return NULL;
        }
    }
    if (found.count < 2)
        return not_found(store, name);
    return hp_error_hint(hp_error_create(HP_ERROR_FAILED,
                                         "'%s' is ambiguous: it starts the ids of %s and %s",
                                         prefix, found.items[0].id, found.items[1].id),
                         "give more of the id");
}

static struct hp_error *load_own(const struct hp_store *store, const char *id, struct hp_run **out)
{
    HP_SCOPED(hp_rows_deinit) struct hp_rows rows = {0};
    HP_TRY(hp_sql_query(&store->sql,
                        "SELECT data FROM hotprof_blobs JOIN hotprof_runs ON run = serial"
                        " WHERE id = ?",
                        &HP_TEXT(id), &rows));
    if (!rows.count)
        return NULL;
    const struct hp_value *blob = hp_row(&rows, 0);
    return hp_error_context(hp_blob_decode(blob->text, blob->size, out), "run %s", id);
}

struct hp_error *hp_store_load(struct hp_store *store, const struct hp_run_ref *ref,
                               struct hp_run **out)
{
    struct hp_run *run = NULL;
    HP_TRY(named(store, ref->read_only ? hp_topdown_tables_load(&store->sql, ref->id, &run)
                                       : load_own(store, ref->id, &run)));
    if (!run)
        return not_found(store, ref->id);
    run->stored = true;
    *out = run;
    return NULL;
}

struct hp_error *hp_store_delete(struct hp_store *store, const hp_run_refs *refs)
{
    HP_AUTO_VEC hp_values ids = {0};
    HP_EACH (ref, *refs)
        HP_PUSH(ids, HP_TEXT(ref->id));
    return named(store, hp_delete_runs(&store->sql, &ids));
}
