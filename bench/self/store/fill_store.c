// fill_store DATABASE COUNT: stores runs spread over the last 20 hours, as a fleet would make them.
#include "store/store.h"

enum {
    BATCH = 1000,
    SPAN_SECONDS = 20 * 3600
};

static struct hp_run *make_run(long index, long count)
{
    HP_AUTO_FREE char *process = hp_format("service-%ld", index % 10);
    struct hp_run *run = hp_run_create("collect", process, process);
    run->started_ns = hp_time_ago_ns(SPAN_SECONDS * (1 - (double)index / count));
    hp_json_add_string(run->labels, "arch", "x86_64");
    hp_json_add_format(run->labels, "node", "host-%ld", index % 37);
    hp_json_add_format(run->labels, "git_branch", "branch-%ld", index % 3);
    // The oldest runs only, which a search by time reaches last.
    if (index < 20)
        hp_json_add_string(run->labels, "release", "first");
    hp_run_add_metric(run, "Backend_Bound", index % 100, "% Slots");
    return run;
}

static struct hp_error *fill(const char *database, long count)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, true, &store));
    for (long index = 0; index < count;) {
        HP_SCOPED(hp_run_list_deinit) hp_run_list runs = {0};
        while (index < count && runs.count < BATCH)
            HP_PUSH(runs, make_run(index++, count));
        HP_TRY(hp_store_put(store, runs.items, runs.count));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    HP_AUTO(hp_error) struct hp_error *error = fill(argv[1], strtol(argv[2], NULL, 10));
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error != NULL;
}
