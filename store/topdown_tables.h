// Reads the runs that topdown-profiler keeps in its tables `runs` and `samples`. It never writes.
#ifndef HP_STORE_TOPDOWN_TABLES_H
#define HP_STORE_TOPDOWN_TABLES_H

#include "profile/run.h"
#include "store/filter.h"
#include "store/sql.h"

HP_MUST_USE struct hp_error *hp_topdown_tables_present(const struct hp_sql *sql, bool *out);

// Appends runs of kind "collect" to `out`, newest first. Each metric is the mean of its samples.
HP_MUST_USE struct hp_error *hp_topdown_tables_find(const struct hp_sql *sql,
                                                    const struct hp_run_filter *filter,
                                                    hp_run_list *out);

// A row for each of the first `most` ids, in order, that start with a prefix in lower case.
HP_MUST_USE struct hp_error *hp_topdown_tables_ids(const struct hp_sql *sql, const char *prefix,
                                                   int most, struct hp_rows *out);

// Leaves `*out` alone if there is no run with exactly this id.
HP_MUST_USE struct hp_error *hp_topdown_tables_load(const struct hp_sql *sql, const char *id,
                                                    struct hp_run **out);

#endif
