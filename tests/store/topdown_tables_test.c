// A database that topdown-profiler made, with the column types that it uses in each.
#include "base/timestamp.h"
#include "tests/store/databases.h"
#include "tests/store/made_runs.h"

DATABASE_SUITE(topdown_tables);

#define OLD "11111111-0000-4000-8000-000000000001"
#define NEW "22222222-0000-4000-8000-000000000002"
#define DUMP "SELECT * FROM runs ORDER BY run_id; SELECT * FROM samples ORDER BY sample_id"

static void make_their_database(void)
{
    bool server = on_postgres();
    HP_AUTO_FREE char *script = hp_format(
        "%1$s; CREATE TABLE runs (run_id %2$s PRIMARY KEY, started_at %3$s, ended_at %3$s,"
        " duration_seconds REAL, process_name TEXT, level INTEGER, system_wide %4$s, labels %5$s);"
        "CREATE TABLE samples (sample_id INTEGER PRIMARY KEY, run_id %2$s, timestamp REAL,"
        " cpu INTEGER, metric_name TEXT, value REAL, unit TEXT DEFAULT '%%', status TEXT);"
        "INSERT INTO runs VALUES"
        " ('" OLD "', '2024-03-01T10:20:30.123456+00:00', NULL, 30, 'redis', 2, '1',"
        "  '{\"git_branch\": \"caf\\u00e9\", \"clients\": 50}'),"
        " ('" NEW "', '%6$s', NULL, 5.5, 'redis', 1, '0', '{\"git_branch\": \"new\"}');"
        "INSERT INTO samples (sample_id, run_id, metric_name, value, unit) VALUES"
        " (1, '" OLD "', 'Backend_Bound', 40, '%% Slots'),"
        " (2, '" OLD "', 'Backend_Bound', 50, '%% Slots <'),"
        " (3, '" OLD "', 'Backend_Bound', 90, '%% Slots <'),"
        " (4, '" OLD "', 'MUX', 12, '%%'),"
        " (5, '" OLD "', 'Backend_Bound.Memory_Bound', 25, '%% Slots'),"
        " (6, '" OLD "', 'Backend_Bound.Memory_Bound', 70, '%% Stalls'),"
        " (7, '" NEW "', 'Backend_Bound', 35, '%% Slots');",
        server ? "SELECT 1" : "PRAGMA journal_mode = WAL", server ? "UUID" : "TEXT",
        server ? "TIMESTAMPTZ" : "TEXT", server ? "BOOLEAN" : "INTEGER", server ? "JSONB" : "TEXT",
        hp_timestamp(hp_time_ago_ns(7200)).text);
    run_sql(script);
    // The server then writes times with an offset.
    setenv("PGTZ", "Asia/Kolkata", true);
}

TEST_BOTH(topdown_tables, are_listed_among_ours)
{
    make_their_database();
    assert_listed("--last 0", NEW " " OLD);
    put_run(plain_run("aa", "redis", 1, "{}"));
    put_run(plain_run("bb", "other", 3, "{\"git_branch\":\"new\"}"));
    assert_listed("", "aa " NEW " bb");
    assert_listed("--last 150m", "aa " NEW);
    assert_listed("--last 110m", "aa");
    assert_listed("--last 0 --limit 2", "aa " NEW);
    assert_listed("--last 0 -p redis", "aa " NEW " " OLD);
    assert_listed("-L git_branch=new", NEW " bb");

    const cJSON *row = shell_json("hotprof list --last 0 -L git_branch=café -L clients=50 --json");
    cr_assert_str_eq(hp_json_text(row->child, "started_at"), "2024-03-01T10:20:30.123456+00:00");
    cr_assert_eq(hp_json_number(row->child, "level"), 2);
    cr_assert_eq(hp_json_number(row->child, "duration"), 30);
}

TEST_BOTH(topdown_tables, a_label_is_found_beyond_the_first_page)
{
    make_their_database();
    run_sql(on_postgres()
                ? "INSERT INTO runs (run_id, started_at, labels) SELECT gen_random_uuid(), now(), "
                  "'{}' FROM generate_series(1, 400)"
                : "INSERT INTO runs (run_id, started_at, labels) SELECT value, "
                  "'2025-01-01T00:00:00+00:00', 'not JSON' FROM generate_series(1, 400)");
    assert_listed("--last 0 -L clients=50", OLD);
    cr_assert_eq(cJSON_GetArraySize(shell_json("hotprof list --last 0 --limit 0 --json")), 402);
}

static void assert_metric(const struct hp_run *run, size_t index, const char *name, double value,
                          const char *unit)
{
    const struct hp_metric *metric = &run->metrics.items[index];
    cr_assert(hp_equal(metric->name, name) && metric->value == value &&
                  hp_equal(metric->unit, unit),
              "%s is %g %s", metric->name, metric->value, metric->unit);
}

TEST_BOTH(topdown_tables, load_as_means_by_name_and_unit)
{
    make_their_database();
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    assert_ok(hp_store_open(NULL, false, &store));
    struct hp_run_ref ref;
    assert_ok(hp_store_resolve(store, "last", &(struct hp_run_filter){.with_topdown = true}, &ref));
    cr_assert_str_eq(ref.id, NEW);

    HP_AUTO(hp_run) struct hp_run *run = NULL;
    assert_ok(hp_store_resolve(store, "11111111-000", NULL, &ref));
    assert_ok(hp_store_load(store, &ref, &run));
    cr_assert(run->system_wide && run->metrics.count == 3);
    assert_metric(run, 0, "Backend_Bound", 60, "% Slots");
    assert_metric(run, 1, "Backend_Bound.Memory_Bound", 25, "% Slots");
    assert_metric(run, 2, "Backend_Bound.Memory_Bound", 70, "% Stalls");
    cr_assert_str_eq(hp_json_text(run->labels, "tma_level"), "2");
}

TEST_BOTH(topdown_tables, are_queried_and_compared_with_ours)
{
    make_their_database();
    struct hp_run *ours = plain_run("aa", "redis", 1, "{\"tma_level\":\"1\"}");
    hp_run_add_metric(ours, "Backend_Bound", 45, "% Slots");
    ours->topdown = hp_topdown_from_json(parse_json(
        "{\"pmu\": \"cpu\", \"model\": \"\", \"model_title\": \"\", \"metrics\": [{\"name\": "
        "\"Backend_Bound\", \"path\": \"Backend_Bound\", \"level\": 1, \"value\": 45, \"unit\": "
        "\"% Slots\"}]}"));
    put_run(ours);
    const cJSON *rows = shell_json("hotprof query -B backend_bound --json");
    cr_assert_eq(cJSON_GetArraySize(rows), 2);
    rows = shell_json("hotprof compare 1111 aa --json");
    cr_assert_eq(hp_json_number(rows->child, "delta"), -15);
}

TEST_BOTH(topdown_tables, are_never_changed)
{
    make_their_database();
    const char *before = run_sql(DUMP);
    shell_ok("hotprof true");
    struct outcome outcome = shell("hotprof delete last 2222");
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "topdown-profiler's tables");
    assert_contains(shell_ok("hotprof delete --older-than 0"), "Deleted 1 run.");
    cr_assert_str_eq(run_sql(DUMP), before);
    if (!on_postgres())
        cr_assert_str_eq(run_sql("PRAGMA journal_mode; PRAGMA user_version"), "wal\n0\n");
}
