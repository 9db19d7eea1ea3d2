// A database of runs: hotprof's own, and any that topdown-profiler keeps beside them, which are
// only read. A run is stored or deleted whole. A store belongs to one thread.
#ifndef HP_STORE_STORE_H
#define HP_STORE_STORE_H

#include "profile/run.h"
#include "store/filter.h"

struct hp_store;

// `database` is a path, a postgresql:// address, or NULL for the default. Without `create`, a
// database or tables that do not exist are not made, and read as empty.
HP_MUST_USE struct hp_error *hp_store_open(const char *database, bool create,
                                           struct hp_store **out);
void hp_store_close(struct hp_store *store);
HP_DEFINE_CLEANUP(hp_store, hp_store_close)

// Replaces any run with the same id. The store must have been opened with `create`.
HP_MUST_USE struct hp_error *hp_store_put(struct hp_store *store, struct hp_run *const *runs,
                                          size_t count);

// Newest first, as outlines without tables or notes. Call hp_run_list_deinit() afterwards, whether
// or not it failed.
HP_MUST_USE struct hp_error *hp_store_find(struct hp_store *store,
                                           const struct hp_run_filter *filter, hp_run_list *out);

// Gives `visit` the same runs a page at a time, until it returns false, and holds no lock
// meanwhile. The last page may be empty.
HP_MUST_USE struct hp_error *
hp_store_walk(struct hp_store *store, struct hp_run_filter filter,
              bool (*visit)(void *context, const hp_run_list *page, bool is_last), void *context);

struct hp_run_ref {
    char id[HP_RUN_ID_SIZE];
    bool read_only; // it is topdown-profiler's
};

// `name` is an id or a unique prefix, in either case; or "last" or NULL for the run that was stored
// last of those that match `filter`, which may be NULL.
HP_MUST_USE struct hp_error *hp_store_resolve(struct hp_store *store, const char *name,
                                              const struct hp_run_filter *filter,
                                              struct hp_run_ref *out);

HP_MUST_USE struct hp_error *hp_store_load(struct hp_store *store, const struct hp_run_ref *ref,
                                           struct hp_run **out);

typedef HP_VEC(struct hp_run_ref) hp_run_refs;

// Appends the matching runs of hotprof's own tables.
HP_MUST_USE struct hp_error *hp_store_find_own_refs(struct hp_store *store,
                                                    const struct hp_run_filter *filter,
                                                    hp_run_refs *out);

// None of the runs may be `read_only`. Others can store runs meanwhile, and the disk may be full.
HP_MUST_USE struct hp_error *hp_store_delete(struct hp_store *store, const hp_run_refs *refs);

#endif
