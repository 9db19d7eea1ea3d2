// Finding runs in hotprof's own tables, at a cost that follows the answer and not the database.
#ifndef HP_STORE_SEARCH_H
#define HP_STORE_SEARCH_H

#include "profile/run.h"
#include "store/filter.h"
#include "store/sql.h"

// The last run that a search gave. Zero is before the first.
struct hp_search_position {
    int64_t started_ns, serial;
};

// Appends outlines to `out`, the latest to start first, from `position` on, which it moves.
HP_MUST_USE struct hp_error *hp_search_runs(const struct hp_sql *sql,
                                            const struct hp_run_filter *filter,
                                            struct hp_search_position *position, hp_run_list *out);

// The same search, giving only a column of ids.
HP_MUST_USE struct hp_error *hp_search_ids(const struct hp_sql *sql,
                                           const struct hp_run_filter *filter, struct hp_rows *out);

// The one row (id, stored_ns) of the matching run that was stored last, or no row.
HP_MUST_USE struct hp_error *
hp_search_last(const struct hp_sql *sql, const struct hp_run_filter *filter, struct hp_rows *out);

#endif
