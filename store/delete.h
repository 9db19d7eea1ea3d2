// Removing runs from hotprof's own tables.
#ifndef HP_STORE_DELETE_H
#define HP_STORE_DELETE_H

#include "store/sql.h"

// In short transactions, between which others can write. A failure says how many were deleted.
HP_MUST_USE struct hp_error *hp_delete_runs(const struct hp_sql *sql, const hp_values *ids);

#endif
