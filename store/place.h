// Where runs are kept.
#ifndef HP_STORE_PLACE_H
#define HP_STORE_PLACE_H

#include "store/sql.h"

struct hp_place {
    const struct hp_sql_driver *driver;
    char *address; // a path, or what libpq takes; it may hold a password
};

// The database that `given` names; if that is NULL, the one that the environment or the name of
// the program selects. The caller frees `out->address`.
HP_MUST_USE struct hp_error *hp_place_choose(const char *given, struct hp_place *out);

// A path within the user's data directory for hotprof, which the caller frees; NULL if the user
// has no home.
HP_MUST_USE char *hp_place_own_file(const char *name);

// As hp_place_choose(), but a file's path means the same in any working directory.
HP_MUST_USE struct hp_error *hp_place_choose_absolute(const char *given, struct hp_place *out);

#endif
