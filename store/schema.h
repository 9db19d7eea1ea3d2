// hotprof's tables and their version. docs/store.md describes them.
#ifndef HP_STORE_SCHEMA_H
#define HP_STORE_SCHEMA_H

#include "store/sql.h"

enum {
    HP_SCHEMA_VERSION = 1
};

// Refuses a newer schema, and otherwise sets `*present`. With `create`, first makes the tables.
HP_MUST_USE struct hp_error *hp_schema_prepare(const struct hp_sql *sql, bool create,
                                               bool *present);

#endif
