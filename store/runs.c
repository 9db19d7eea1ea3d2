#include "store/runs.h"

#include "base/output_file.h"
#include "base/text.h"
#include "store/place.h"
#include "store/store.h"

const struct hp_param hp_param_db =
    HP_PARAM("db", STRING, "PATH|URL",
             "SQLite file or postgresql:// address; by default HOTPROF_DB, or "
             "~/.local/share/hotprof/runs.db");
const struct hp_param hp_param_run =
    HP_PARAM("run", STRING, "RUN", "a run's id, a unique prefix of it, or last (the default)",
             .argument = "run_id", .positional = true, .brief = "default: the last");
const struct hp_param hp_param_filter_process =
    HP_PARAM("runs_of", STRING, "NAME", "only runs of the process with exactly this name",
             .flag = "process", .argument = "process_name", .letter = 'p', .brief = "exact name");
const struct hp_param hp_param_filter_labels =
    HP_PARAM("runs_labelled", LABELS, "KEY=VALUE", "only runs with all these labels",
             .flag = "label", .argument = "labels", .letter = 'L', .brief = "runs must have these");
const struct hp_param hp_param_filter_last =
    HP_PARAM("last", DURATION, "TIME", "only runs that started within this time; 0 is any time",
             .fallback = "24h");
const struct hp_param hp_param_limit =
    HP_PARAM("limit", INTEGER, "N", "most runs to show; 0 is all", .fallback = "20");
const struct hp_param hp_param_run_a =
    HP_PARAM("run_a", STRING, "RUN_A", "the run before: an id or a unique prefix",
             .argument = "run_id_a", .positional = true, .brief = "the run before");
const struct hp_param hp_param_run_b =
    HP_PARAM("run_b", STRING, "RUN_B", "the run after; by default the last", .argument = "run_id_b",
             .positional = true);
const struct hp_param hp_param_label_a =
    HP_PARAM("label_a", LABELS, "KEY=VALUE", "take as A the newest run with these labels",
             .brief = "of the run before");
const struct hp_param hp_param_label_b =
    HP_PARAM("label_b", LABELS, "KEY=VALUE", "take as B the newest run with these labels",
             .brief = "of the run after");

struct hp_run_filter hp_runs_filter(const struct hp_call *call)
{
    return (struct hp_run_filter){
        .process = hp_arg_text(call, &hp_param_filter_process),
        .labels = hp_arg(call, &hp_param_filter_labels),
        .max_age_seconds = hp_arg_number(call, &hp_param_filter_last),
    };
}
static struct hp_error *warn_of_newer_run(struct hp_store *store, struct hp_run_filter filter,
                                          struct hp_run *run)
{
    const char *lacks = filter.with_profile ? "samples" : "thread times";
    filter.with_profile = filter.with_utilisation = false;
    filter.limit = 1;
    HP_SCOPED(hp_run_list_deinit) hp_run_list newest = {0};
    HP_TRY(hp_store_find(store, &filter, &newest));
    if (!newest.count || hp_equal(newest.items[0]->id, run->id))
        return NULL;
    const struct hp_run *newer = newest.items[0];
    hp_fix(hp_warn(&run->notes, HP_NOTE_NEWER_RUN,
                   "This is run %.8s, and not the newest: %.8s (%s of %s) has no %s.", run->id,
                   newer->id, newer->kind, newer->process_name, lacks),
           "see that one with {report=%.8s}", newer->id);
    return NULL;
}

struct hp_error *hp_runs_load(const char *database, const char *name, struct hp_run_filter filter,
                              struct hp_run **out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, false, &store));
    struct hp_run_ref ref;
    HP_TRY(hp_store_resolve(store, name, &filter, &ref));
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(hp_store_load(store, &ref, &run));
    if ((filter.with_profile || filter.with_utilisation) && (!name || strcasestr(name, "last")))
        HP_TRY(warn_of_newer_run(store, filter, run));
    *out = HP_MOVE(run);
    return NULL;
}

struct hp_error *hp_runs_load_named(const struct hp_call *call, struct hp_run **out)
{
    return hp_runs_load(hp_arg_text(call, &hp_param_db), hp_arg_text(call, &hp_param_run),
                        (struct hp_run_filter){.with_profile = true}, out);
}

static struct hp_error *load_side(const struct hp_call *call, const struct hp_param *name,
                                  const struct hp_param *labels, struct hp_run **out)
{
    struct hp_run_filter filter = hp_runs_filter(call);
    filter.labels = hp_arg(call, labels);
    return hp_runs_load(hp_arg_text(call, &hp_param_db), hp_arg_text(call, name), filter, out);
}

struct hp_error *hp_runs_load_pair(const struct hp_call *call, struct hp_run **a, struct hp_run **b)
{
    HP_TRY(hp_error_context(load_side(call, &hp_param_run_a, &hp_param_label_a, a), "A"));
    return hp_error_context(load_side(call, &hp_param_run_b, &hp_param_label_b, b), "B");
}

struct hp_error *hp_runs_load_topdown(const char *database, const char *name,
                                      struct hp_run_filter filter, struct hp_run **out)
{
    filter.with_topdown = true;
    filter.limit = 1;
    HP_SCOPED(hp_run_list_deinit) hp_run_list newest = {0};
    if (name)
        filter.max_age_seconds = 0;
    else
        HP_TRY(hp_runs_find(database, filter, &newest));
    return name || newest.count
               ? hp_runs_load(database, name ? name : newest.items[0]->id, filter, out)
               : NULL;
}

struct hp_error *hp_runs_load_all(const char *database, hp_run_list *out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, false, &store));
    HP_SCOPED(hp_run_list_deinit) hp_run_list outlines = {0};
    HP_TRY(hp_store_find(store, &(struct hp_run_filter){0}, &outlines));
    for (size_t i = outlines.count; i--;) {
        struct hp_run_ref ref;
        struct hp_run *run;
        HP_TRY(hp_store_resolve(store, outlines.items[i]->id, NULL, &ref));
        HP_TRY(hp_store_load(store, &ref, &run));
        run->stored = false;
        HP_PUSH(*out, run);
    }
    return NULL;
}

struct hp_error *hp_runs_find(const char *database, struct hp_run_filter filter, hp_run_list *out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, false, &store));
    return hp_store_find(store, &filter, out);
}

struct hp_error *hp_runs_spare_database(const char *database, const char *path)
{
    struct hp_place place;
    hp_error_destroy(hp_place_choose(database, &place));
    HP_AUTO_FREE char *address = place.address;
    return address && place.driver == &hp_sqlite_driver
               ? hp_output_file_spare(path, address, "the database of runs")
               : NULL;
}
