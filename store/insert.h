// Writes runs to hotprof's own tables.
#ifndef HP_STORE_INSERT_H
#define HP_STORE_INSERT_H

#include "profile/run.h"
#include "store/sql.h"

// All or none, in one transaction. Each replaces any run with its id.
HP_MUST_USE struct hp_error *hp_insert_runs(const struct hp_sql *sql, struct hp_run *const *runs,
                                            size_t count);

#endif
