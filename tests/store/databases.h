// Tests that run once on SQLite and once on PostgreSQL, each on an empty database that HOTPROF_DB
// names. HOTPROF_TEST_POSTGRES is the address of the server; see postgres.sh.
#ifndef HP_TESTS_STORE_DATABASES_H
#define HP_TESTS_STORE_DATABASES_H

#include "store/store.h"
#include "tests/support/shell.h"

void use_sqlite(void);
void use_postgres(void);
void leave_database(void);
bool on_postgres(void);

#define DATABASE_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = leave_database)

#define TEST_BOTH(suite, name)                                                                     \
    static void suite##_##name(void);                                                              \
    Test(suite, name##_on_sqlite)                                                                  \
    {                                                                                              \
        use_sqlite();                                                                              \
        suite##_##name();                                                                          \
    }                                                                                              \
    Test(suite, name##_on_postgres)                                                                \
    {                                                                                              \
        use_postgres();                                                                            \
        suite##_##name();                                                                          \
    }                                                                                              \
    static void suite##_##name(void)

// Runs SQL in the database's own client, and returns its rows with '|' between the cells.
const char *run_sql(const char *text);

// Opens the database, stores the run and destroys it.
void put_run(struct hp_run *run);

// `hotprof list` with these flags gives these ids, which are separated by spaces.
void assert_listed(const char *flags, const char *ids);

#endif
