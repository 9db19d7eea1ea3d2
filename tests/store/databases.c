#include "tests/store/databases.h"

static char schema[HP_RUN_ID_SIZE];

bool on_postgres(void)
{
    return *schema;
}

void use_sqlite(void)
{
    require_tool("sqlite3");
    setenv("HOTPROF_DB", "runs.db", true);
}

// A schema is much quicker to make than a database, and keeps tests apart as well.
void use_postgres(void)
{
    const char *server = getenv("HOTPROF_TEST_POSTGRES");
    require_that(server, "HOTPROF_TEST_POSTGRES");
    require_tool("psql");
    hp_run_new_id(schema);
    HP_AUTO_FREE char *address = hp_format("%s%coptions=-csearch_path%%3D%%22%s%%22", server,
                                           server && strchr(server, '?') ? '&' : '?', schema);
    setenv("HOTPROF_DB", address, true);
    setenv("TEST_DATABASE", address, true);
    HP_AUTO_FREE char *create = hp_format("CREATE SCHEMA \"%s\"", schema);
    run_sql(create);
}

void leave_database(void)
{
    HP_AUTO_FREE char *drop = hp_format("DROP SCHEMA \"%s\" CASCADE", schema);
    if (on_postgres())
        run_sql(drop);
    scratch_leave();
}

const char *run_sql(const char *text)
{
    write_file(".sql", text);
    return shell_ok("%s <.sql", on_postgres() ? "psql -XqAt -v ON_ERROR_STOP=1 \"$TEST_DATABASE\""
                                              : "sqlite3 -bail runs.db");
}

void put_run(struct hp_run *run)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    assert_ok(hp_store_open(NULL, true, &store));
    assert_ok(hp_store_put(store, &run, 1));
    hp_run_destroy(run);
}

void assert_listed(const char *flags, const char *ids)
{
    HP_AUTO_FREE char *listed = hp_strdup("");
    const cJSON *rows = shell_json("hotprof list --json %s", flags);
    HP_EACH_JSON (row, rows) {
        HP_AUTO_FREE char *earlier = listed;
        listed = hp_format("%s %s", earlier, hp_json_text(row, "run_id"));
    }
    cr_assert_str_eq(hp_trim(listed), ids, "list %s gave%s", flags, listed);
}
