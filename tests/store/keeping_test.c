// Where `record` keeps a run, and what happens when it cannot.
#include "store/saved_file.h"
#include "tests/store/databases.h"
#include "tests/store/made_runs.h"
#include "tests/support/report.h"

DATABASE_SUITE(keeping);

static void assert_kept_in(const char *environment, const char *program, const char *path)
{
    const char *id =
        hp_json_text(shell_json("%s %s record --json -o - true", environment, program), "run_id");
    cr_assert_eq(strlen(id), 36);
    assert_contains(shell_ok("hotprof list --db '%s'", path), id);
    assert_contains(shell_ok("%s %s list", environment, program), id);
}

Test(keeping, the_database_follows_the_environment_and_the_name_of_the_program)
{
    shell_ok("ln -s hotprof .bin/topdown");
    assert_kept_in("", "hotprof", ".local/share/hotprof/runs.db");
    assert_kept_in("XDG_DATA_HOME=$PWD/data HOTPROF_DB=", "hotprof", "data/hotprof/runs.db");
    assert_kept_in("HOTPROF_DB='~/new/dir/a.db'", "hotprof", "new/dir/a.db");
    assert_kept_in("HOTPROF_DB=:memory:", "hotprof", "./:memory:");
    assert_kept_in("TOPDOWN_DB_PATH=t.db", "hotprof", "t.db");
    assert_kept_in("TOPDOWN_DB_PATH=t.db HOTPROF_DB=h.db", "hotprof", "h.db");
    assert_kept_in("TOPDOWN_DB_PATH=t.db HOTPROF_DB=h.db", "topdown", "t.db");
    assert_kept_in("TOPDOWN_BACKEND=SQLite", "topdown", ".topdown/data.db");
    assert_contains(shell("TOPDOWN_BACKEND=postgresql hotprof list").err, "TOPDOWN_DSN is not set");
    assert_contains(shell("TOPDOWN_BACKEND=oracle hotprof list").err, "not 'oracle'");
    assert_contains(shell("hotprof list --db mysql:///runs").err, "'mysql' are not supported");
}

Test(keeping, topdown_dsn_names_a_server)
{
    use_postgres();
    unsetenv("HOTPROF_DB");
    assert_kept_in("TOPDOWN_BACKEND=postgresql TOPDOWN_DSN=$TEST_DATABASE", "hotprof",
                   getenv("TEST_DATABASE"));
}

Test(keeping, reading_and_no_store_create_nothing)
{
    shell_ok("hotprof --no-store true && hotprof list && hotprof delete --older-than 1d && "
             "! hotprof report && test ! -e .local");
}

TEST_BOTH(keeping, a_stored_run_reports_the_same_after_its_binary_is_gone)
{
    build_workload("halves.c", "-O1 -g");
    const cJSON *recorded = shell_json("hotprof --json -o r.json -d 0.2s ./app >&2; cat r.json");
    const cJSON *reported = shell_json("rm app && hotprof report --json");
    cr_assert_gt(cJSON_GetArraySize(hp_json_get(recorded, "functions")), 0);
    const char *keys[] = {"run_id", "functions", "modules", "quality", "warnings", "cpu_seconds"};
    for (size_t i = 0; i < HP_COUNT(keys); i++)
        cr_assert(
            cJSON_Compare(hp_json_get(recorded, keys[i]), hp_json_get(reported, keys[i]), true),
            "%s differs", keys[i]);
}

// The report is printed, the program's status is kept, and the advice works as it is given.
static void assert_saved_instead(const char *prefix, const char *cause)
{
    struct outcome outcome =
        shell("set -o pipefail; (%s hotprof --json -o - -L a=b sh -c 'exit 3') | cat", prefix);
    cr_assert_eq(outcome.status, 3, "%s", outcome.err);
    const cJSON *report = parse_json(outcome.out);
    const char *warning = warning_with(report, "was not stored");
    assert_contains(warning, cause);
    assert_lacks(outcome.out, "secret");
    assert_lacks(outcome.err, "secret");
    const char *saved = warning_with(report, "`hotprof import ");
    cr_assert_not_null(saved);

    const char *start = strchr(saved, '`') + 1;
    HP_AUTO_FREE char *command = hp_strndup(start, strcspn(start, "`"));
    shell_ok("export HOTPROF_DB=good.db; rm -f good.db; %s && %s && rm %s", command, command,
             command + strlen("hotprof import "));
    const cJSON *rows = shell_json("hotprof list --db good.db -L a=b -p sh --json");
    cr_assert_eq(cJSON_GetArraySize(rows), 1);
    cr_assert_str_eq(hp_json_text(rows->child, "run_id"), hp_json_text(report, "run_id"));
    assert_lacks(shell_ok("hotprof report --db good.db"), "was not stored");
}

Test(keeping, a_run_that_cannot_be_stored_is_saved_to_a_file)
{
    write_file("notes.txt", "This is not a database, and must stay as it is.\n");
    assert_saved_instead("HOTPROF_DB=notes.txt", "not a database");
    cr_assert_str_eq(shell_ok("wc -c <notes.txt"), "48\n");
    assert_saved_instead("HOTPROF_DB=notes.txt/runs.db", "Not a directory");
    assert_saved_instead("HOTPROF_DB=.", "not a regular file");
    assert_saved_instead("ulimit -f 16; HOTPROF_DB=limited.db", "limited.db");
}

Test(keeping, a_saved_run_without_samples_is_imported_with_only_its_own_labels)
{
    HP_AUTO(hp_run) struct hp_run *run = plain_run("aa", "app", 1, "{\"node\":\"far\"}");
    HP_AUTO_FREE char *path = NULL;
    assert_ok(hp_saved_file_write(run, &path));
    shell_ok("hotprof import -L note=late - <%s", path);
    const cJSON *rows = shell_json("hotprof list --json");
    cr_assert(cJSON_Compare(hp_json_get(rows->child, "labels"),
                            parse_json("{\"node\":\"far\",\"note\":\"late\"}"), true));

    struct outcome cut = shell("head -c -9 %s | hotprof import -", path);
    cr_assert_eq(cut.status, 1);
    assert_contains(cut.err, "cut short");
}

Test(keeping, a_server_that_is_down_is_named_without_its_password)
{
    assert_saved_instead("HOTPROF_DB=\"postgresql://me:secret@/fleet?host=$PWD\"", "/fleet");
    assert_saved_instead("HOTPROF_DB='postgresql://me:secret%zz@/fleet'", "malformed");
    assert_saved_instead("HOTPROF_DB=\"postgres://me:a@secret@/fleet\"", "malformed");
}

Test(keeping, a_user_without_a_usable_home_gets_one_warning)
{
    require_root(); // for a user that the password file does not know
    shell_ok("mkdir -m 555 locked && mkdir tmp");
    assert_saved_instead("TMPDIR=$PWD/tmp HOME=$PWD/locked $AS_USER", "Permission denied");
    assert_saved_instead("TMPDIR=$PWD/tmp $AS_USER env -u HOME", "HOME is not set");
    struct outcome outcome = shell("TMPDIR=$PWD/tmp $AS_USER env -u HOME hotprof true 2>&1 | "
                                   "grep -cE 'not stored|^hotprof:'");
    cr_assert_str_eq(outcome.out, "1\n");
}

Test(keeping, a_database_that_cannot_be_written_can_be_read)
{
    shell_ok("mkdir d && hotprof --db d/runs.db -L a=b true && chmod a-w d d/runs.db");
    assert_contains(shell_ok("$AS_USER hotprof list --db d/runs.db && chmod u+w d"), "a=b");
}
