// No result harms a file or the store, and the store stays usable when it is large or has no room.
#include "tests/store/databases.h"
#include "tests/store/made_runs.h"

DATABASE_SUITE(safety);

#define SMALL_DISK "mkdir disk; unshare -rm bash -ec 'mount -t tmpfs -o size=1m none disk; "
#define CALL(tool, arguments)                                                                      \
    "echo '{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"" tool   \
    "\",\"arguments\":" arguments "}}' | hotprof mcp-serve"

static void store_one(void)
{
    use_sqlite();
    shell_ok("echo 'main;work 5' >in.folded; hotprof import in.folded");
}

static void put_many(int count)
{
    HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
    for (int i = 0; i < count; i++) {
        HP_AUTO_FREE char *id = hp_format("%08x", i);
        HP_PUSH(runs, plain_run(id, i % 7 ? "short" : "a-longer-name", 1, "{\"k\": \"v\"}"));
        runs.items[i]->started_ns = runs.items[0]->started_ns + i / 3; // ties cross the pages
    }
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    assert_ok(hp_store_open(NULL, true, &store));
    assert_ok(hp_store_put(store, runs.items, runs.count));
}

Test(safety, output_never_replaces_the_store_or_an_input)
{
    store_one();
    const char *sums = "cat runs.db other.db in.folded job.sh app | cksum";
    const char *before = shell_ok("ln -s runs.db link; cp runs.db other.db; cp /bin/true app;"
                                  "echo true >job.sh; %s",
                                  sums);
    static const char *const commands[] = {"report --json -o runs.db",
                                           "list -o link",
                                           "list --json -o other.db",
                                           "list -o runs.db-journal",
                                           "list --db new -o ./new",
                                           "import in.folded -o ./in.folded",
                                           "import - -o in.folded <in.folded",
                                           "report -o in.folded",
                                           "-o job.sh sh job.sh",
                                           "report -o app"};
    for (size_t i = 0; i < HP_COUNT(commands); i++)
        assert_contains(shell("hotprof %s", commands[i]).err, "will not write over");
    assert_contains(shell_ok(CALL("export_flame_graph", "{\"output_path\":\"link\"}")),
                    "it is a database");
    assert_contains(shell_ok(CALL("export_flame_graph", "{\"output_path\":\"in.folded\"}")),
                    "was imported");
    cr_assert_str_eq(shell_ok("%s", sums), before);
}

Test(safety, a_name_gets_its_format_or_a_refusal)
{
    store_one();
    cr_assert_str_eq(shell_ok("hotprof report -o a.FOLDED.gz; zcat a.FOLDED.gz"), "main;work 5\n");
    assert_contains(shell("hotprof report -o a.png").err, "no format 'png'");
    assert_contains(shell("hotprof list -o a.html").err, "no format 'html'");
    assert_contains(shell("hotprof report -o a.json.zst").err, "no format 'zst'");
    assert_contains(shell("hotprof report --function a --function b").err, "was given two");
    assert_contains(shell_ok(CALL("export_flame_graph", "{\"output_path\":\"a.png\"}")),
                    "no format 'png'");
    cr_assert_str_eq(shell_ok(CALL("export_flame_graph",
                                   "{\"output_path\":\"b.folded\"}") " >/dev/null; cat b.folded"),
                     "main;work 5\n");
    shell_ok("test ! -e a.png -a ! -e a.html");
}

Test(safety, links_modes_and_shared_descriptors_are_kept)
{
    store_one();
    cr_assert_str_eq(shell_ok("ln -s target link; hotprof list -o link; chmod 640 target;"
                              "hotprof list -o link; test -L link && stat -c %%a target"),
                     "640\n");
    cr_assert_str_eq(
        shell_ok("echo first >log; hotprof report --format folded -o /dev/stdout >>log; cat log"),
        "first\nmain;work 5\n");
}

Test(safety, a_failed_write_leaves_the_old_file_and_no_draft)
{
    store_one();
    // The second is a mount point, which cannot be replaced.
    struct outcome full = shell(
        SMALL_DISK
        "mkdir disk/fd; echo old | tee disk/fd/a disk/b >bound;"
        "mount --bind disk/b bound; cat /dev/zero >disk/fill || true;"
        "! hotprof report --format html -o disk/fd/a; ! hotprof report --format html -o bound;"
        "cat disk/fd/a bound; ls -A disk/fd; rm disk/fill;"
        "hotprof report --format folded -o bound; cat disk/b'");
    cr_assert_str_eq(full.out, "old\nold\na\nmain;work 5\n", "%s%s", full.out, full.err);
    assert_contains(full.err, "cannot write 'bound': No space");
    assert_contains(shell("ulimit -f 1; hotprof report -o page.html").err, "File too large");
    assert_lacks(shell_ok("ls -A"), ".hotprof-");
}

Test(safety, delete_works_on_a_full_disk)
{
    use_sqlite();
    put_many(200);
    cr_assert_str_eq(shell_ok(SMALL_DISK
                              "cp runs.db disk; cat /dev/zero >disk/fill || true;"
                              "hotprof delete --db disk/runs.db --older-than 1s -p short;"
                              "sqlite3 disk/runs.db \"PRAGMA integrity_check; PRAGMA journal_mode;"
                              "SELECT count(*) FROM hotprof_blobs\"'"),
                     "Deleted 171 runs.\nok\ndelete\n29\n");
}

Test(safety, delete_commits_as_it_goes)
{
    use_sqlite();
    put_many(200);
    run_sql("CREATE TRIGGER stop BEFORE DELETE ON hotprof_runs WHEN old.id = '00000000'"
            " BEGIN SELECT RAISE(ABORT, 'stopped'); END");
    assert_contains(shell("hotprof delete --older-than 1s").err, "of 200 runs were deleted");
    cr_assert_lt(strtol(run_sql("SELECT count(*) FROM hotprof_runs"), NULL, 10), 200);
}

TEST_BOTH(safety, a_long_list_comes_in_pages_that_join_up)
{
    put_many(1000);
    int next = 1000;
    HP_EACH_JSON (row, shell_json("hotprof list --limit 0 --json"))
        cr_assert_eq(strtol(hp_json_text(row, "run_id"), NULL, 16), --next);
    cr_assert_eq(next, 0);
    cr_assert_eq(cJSON_GetArraySize(shell_json("hotprof list --limit 500 --json")), 500);
    cr_assert_str_eq(shell_ok("hotprof list --limit 0 --csv | wc -l"), "1001\n");
    cr_assert_str_eq(
        shell_ok(
            "hotprof list --limit 0 | awk 'NR > 1 {print length}' | uniq -c | awk '{print $1}'"),
        "1000\n");
    assert_contains(shell_ok("hotprof list --limit 500 | tail -n +502"), "a larger --limit");
}

Test(safety, json_escapes_every_control_character)
{
    store_one();
    const char *text = shell_ok(
        "hotprof import in.folded --json -L $'k=\\x7f\\xc2\\x9b\\xe2\\x80\\xae\\xc3\\xa9'");
    assert_contains(text, "\"\\u007f\\u009b\\u202e\xc3\xa9\"");
}
