#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "tests/store/databases.h"
#include "tests/store/made_runs.h"
#include "tests/support/random.h"

DATABASE_SUITE(durability);

// A process that opens the database for each run, as separate commands do, and writes the id of
// each stored run to `acknowledged`.
static pid_t start_writer(int runs, unsigned size, int acknowledged)
{
    pid_t pid = fork();
    cr_assert_geq(pid, 0);
    if (pid)
        return pid;
    HP_AUTO(hp_run) struct hp_run *run = random_run(1, size);
    while (runs--) {
        hp_run_new_id(run->id);
        HP_AUTO(hp_store) struct hp_store *store = NULL;
        struct hp_error *error = hp_store_open(NULL, true, &store);
        error = error ? error : hp_store_put(store, &run, 1);
        if (error)
            fprintf(stderr, "%s\n", error->message);
        if (error || write(acknowledged, run->id, sizeof(run->id)) < 0)
            _exit(1);
    }
    _exit(0);
}

// Every run that is there must be all there. Returns how many there are.
static size_t assert_whole(unsigned size, int acknowledged)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    assert_ok(hp_store_open(NULL, false, &store));
    struct hp_run_ref ref;
    for (char id[HP_RUN_ID_SIZE]; read(acknowledged, id, sizeof(id)) > 0;)
        assert_ok(hp_store_resolve(store, id, NULL, &ref));

    HP_AUTO(hp_run) struct hp_run *expected = random_run(1, size);
    HP_SCOPED(hp_run_list_deinit) hp_run_list found = {0};
    struct hp_run_filter filter = {.labels = expected->labels, .with_metrics = true};
    assert_ok(hp_store_find(store, &filter, &found));
    HP_EACH (outline, found) {
        HP_AUTO(hp_run) struct hp_run *run = NULL;
        assert_ok(hp_store_resolve(store, (*outline)->id, NULL, &ref));
        assert_ok(hp_store_load(store, &ref, &run));
        cr_assert_eq(run->profile->samples.count, size);
        cr_assert_eq((*outline)->metrics.count, expected->metrics.count);
        cr_assert_eq(cJSON_GetArraySize((*outline)->labels), cJSON_GetArraySize(expected->labels));
    }
    cr_assert_eq(strtoul(run_sql("SELECT count(*) FROM hotprof_runs"), NULL, 10), found.count);
    if (!on_postgres())
        cr_assert_str_eq(run_sql("PRAGMA integrity_check; PRAGMA foreign_key_check"), "ok\n");
    return found.count;
}

// They also race to create the tables.
TEST_BOTH(durability, eight_writers_lose_no_run)
{
    int ids[2];
    cr_assert_eq(pipe(ids), 0);
    pid_t writers[8];
    for (size_t i = 0; i < HP_COUNT(writers); i++)
        writers[i] = start_writer(15, 50, ids[1]);
    close(ids[1]);
    for (size_t i = 0; i < HP_COUNT(writers); i++) {
        int status = 1;
        waitpid(writers[i], &status, 0);
        cr_assert_eq(status, 0);
    }
    cr_assert_eq(assert_whole(50, ids[0]), 8 * 15);
}

TEST_BOTH(durability, eight_commands_at_once_store_eight_runs)
{
    shell_ok("for i in $(seq 8); do hotprof -L writer=$i true & done; wait");
    cr_assert_str_eq(run_sql("SELECT count(DISTINCT value) FROM hotprof_labels "
                             "WHERE name = 'writer'"),
                     "8\n");
}

TEST_BOTH(durability, writers_killed_at_random_leave_the_store_whole)
{
    uint64_t state = 7;
    int ids[2];
    cr_assert_eq(pipe(ids), 0);
    for (int round = 0; round < 25; round++) {
        pid_t writer = start_writer(100, 100, ids[1]);
        char id[HP_RUN_ID_SIZE];
        // From the third round, the writer is surely at work when it is killed.
        if (round >= 2)
            cr_assert_eq(read(ids[0], id, sizeof(id)), sizeof(id));
        usleep(random_below(&state, 12000));
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
    }
    close(ids[1]);
    // The server may still be acting on a dead writer's last message.
    if (on_postgres())
        run_sql("BEGIN; LOCK TABLE hotprof_runs; COMMIT");
    cr_assert_geq(assert_whole(100, ids[0]), 23);
}

// Here the moment is certain: the kernel ends the writer as the file grows in mid-commit.
Test(durability, a_half_written_file_is_rolled_back)
{
    use_sqlite();
    put_run(random_run(1, 20));
    struct stat before;
    cr_assert_eq(stat("runs.db", &before), 0);
    pid_t writer = fork();
    if (!writer) {
        signal(SIGXFSZ, _exit);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){before.st_size + 40000, before.st_size + 40000});
        put_run(random_run(1, 2000));
        _exit(0);
    }
    int status = 0;
    waitpid(writer, &status, 0);
    cr_assert_eq(WEXITSTATUS(status), SIGXFSZ);
    shell_ok("test -s runs.db-journal && test $(stat -c %%s runs.db) -gt %ld", before.st_size);
    cr_assert_eq(assert_whole(20, -1), 1);
}
