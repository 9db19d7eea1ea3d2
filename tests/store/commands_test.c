// `list` and `delete`.
#include "tests/store/databases.h"
#include "tests/store/made_runs.h"

DATABASE_SUITE(commands);

static void put_four(void)
{
    struct hp_run *first = plain_run("a1", "redis", 1, "{\"branch\":\"x\",\"tma_level\":\"3\"}");
    first->wall_seconds = 2.5;
    put_run(first);
    put_run(plain_run("b2", "redis", 5, "{\"branch\":\"y\",\"test\":\"set\"}"));
    put_run(plain_run("c3", "nginx", 30, "{\"branch\":\"y\"}"));
    put_run(plain_run("d4", "redis", 24 * 40, "{\"branch\":\"y\"}"));
}

TEST_BOTH(commands, list_filters_by_process_labels_and_age)
{
    assert_listed("", "");
    assert_contains(shell_ok("hotprof list"), "No runs found");
    put_four();
    assert_listed("", "a1 b2");
    assert_listed("--last 90m", "a1");
    assert_listed("--last 7d", "a1 b2 c3");
    assert_listed("--last 0 --limit 3", "a1 b2 c3");
    assert_listed("--last 999999d -p redis", "a1 b2 d4");
    assert_listed("--last 0 --process redis --label branch=y", "b2 d4");
    assert_listed("--last 0 -L branch=y -L ' test = set '", "b2");
    assert_listed("-p 'red*'", "");
    cr_assert_eq(shell("hotprof list --last soon").status, 2);
}

TEST_BOTH(commands, list_has_the_keys_of_topdown_profiler)
{
    put_four();
    const cJSON *rows = shell_json("hotprof list --json"), *row = rows->child;
    cr_assert_str_eq(hp_json_text(row, "process_name"), "redis");
    cr_assert_eq(hp_json_number(row, "level"), 3);
    cr_assert_eq(hp_json_number(row, "duration"), 2.5);
    cr_assert_str_eq(hp_json_text(hp_json_get(row, "labels"), "branch"), "x");
    cr_assert(cJSON_IsNull(hp_json_get(row->next, "level")));
    assert_near(atof(shell_ok("echo $(($(date +%%s) - $(date -d %s +%%s)))",
                              hp_json_text(row, "started_at"))),
                3630, 31);
    assert_contains(shell_ok("hotprof list --csv"),
                    "run_id,started_at,process_name,level,duration,labels,");
    assert_contains(shell_ok("hotprof list"), "2.50 s  branch=x\n");
}

TEST_BOTH(commands, delete_by_id_is_all_or_nothing)
{
    put_four();
    struct outcome outcome = shell("hotprof delete a1 ff");
    cr_assert_eq(outcome.status, 1);
    assert_contains(outcome.err, "'ff' not found");
    const char *unclear[] = {"", "a1 --older-than 1d", "a1 -p redis", "-L branch=y"};
    for (size_t i = 0; i < HP_COUNT(unclear); i++)
        cr_assert_eq(shell("hotprof delete %s", unclear[i]).status, 2);
    assert_listed("--last 0", "a1 b2 c3 d4");

    cr_assert_eq(hp_json_number(shell_json("hotprof delete a a1 last --json"), "deleted"), 2);
    assert_listed("--last 0", "b2 c3");
}

TEST_BOTH(commands, delete_by_age_leaves_nothing_behind)
{
    put_four();
    assert_contains(shell_ok("hotprof delete --older-than 1d --dry-run"), "Would delete 2 runs.");
    shell_ok("hotprof delete --older-than 2h -p nginx");
    assert_listed("--last 0", "a1 b2 d4");
    shell_ok("hotprof delete --older-than 30d");
    assert_listed("--last 0", "a1 b2");
    put_run(random_run(1, 5));
    shell_ok("hotprof delete --older-than 0");
    cr_assert_str_eq(run_sql("SELECT run FROM hotprof_labels UNION SELECT run FROM hotprof_metrics "
                             "UNION SELECT run FROM hotprof_terms UNION SELECT run FROM "
                             "hotprof_blobs UNION SELECT serial FROM hotprof_runs"),
                     "");
}

Test(commands, delete_gives_the_space_back)
{
    use_sqlite();
    put_run(random_run(1, 5000));
    shell_ok("test $(stat -c %%s runs.db) -gt 400000 && hotprof delete last && "
             "test $(stat -c %%s runs.db) -lt 100000");
}

TEST_BOTH(commands, hostile_labels_stay_text)
{
    static const char *const texts[] = {"'); DROP TABLE hotprof_runs; --",
                                        "\"q\",\\ ? $1",
                                        "</script>",
                                        "=1+1",
                                        "a\x1b[2J\nb",
                                        "caf\xe9\xff"};
    write_file("check.py",
               "import csv, json, os, re\n"
               "text = os.environb[b'TEXT'].decode(errors='replace')\n"
               "[run] = json.load(open('list.json', encoding='utf-8'))\n"
               "assert run['labels']['k'] == run['process_name'] == text, run\n"
               "[row] = csv.DictReader(open('list.csv', encoding='utf-8', newline=''))\n"
               "assert row['run_id'] == run['run_id'] and row['kind'] == 'record', row\n"
               "assert json.loads(row['labels'])['k'] == text, row\n"
               "assert not any(cell.startswith('=') for cell in row.values()), row\n"
               "shown = open('list.txt', encoding='utf-8').read()\n"
               "assert shown.count('\\n') == 2 and not re.search('[\\0-\\t\\v-\\x1f]', shown)\n");
    for (size_t i = 0; i < HP_COUNT(texts); i++) {
        struct hp_run *run = plain_run(NULL, texts[i], 0, "{}");
        hp_json_add_string(run->labels, "k", texts[i]);
        hp_json_add_string(run->labels, texts[i], "as a name");
        put_run(run);
        setenv("TEXT", texts[i], true);
        shell_ok("for to in json csv txt; do hotprof list -L \"k=$TEXT\" -o list.$to || exit; done;"
                 "python3 check.py");
    }
}
