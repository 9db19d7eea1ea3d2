#include "store/runs.h"

#include "store/store.h"

const struct hp_param hp_param_db = {
    .name = "db",
    .placeholder = "PATH|URL",
    .help = "SQLite file or postgresql:// address; by default HOTPROF_DB, or "
            "~/.local/share/hotprof/runs.db",
};

const struct hp_param hp_param_run = {
    .name = "run",
    .argument = "run_id",
    .positional = true,
    .placeholder = "RUN",
    .help = "a run's id, a unique prefix of it, or last (the default)",
};
const struct hp_param hp_param_filter_process = {
    .name = "runs_of",
    .flag = "process",
    .argument = "process_name",
    .letter = 'p',
    .placeholder = "NAME",
    .help = "only runs of the process with exactly this name",
};
const struct hp_param hp_param_filter_labels = {
    .name = "runs_labelled",
    .flag = "label",
    .argument = "labels",
    .letter = 'L',
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "only runs with all these labels",
};
const struct hp_param hp_param_filter_last = {
    .name = "last",
    .type = HP_PARAM_DURATION,
    .fallback = "24h",
    .placeholder = "TIME",
    .help = "only runs that started within this time; 0 is any time",
};

const struct hp_param hp_param_limit = {
    .name = "limit",
    .type = HP_PARAM_INTEGER,
    .fallback = "20",
    .placeholder = "N",
    .help = "most runs to show; 0 is all",
};
const struct hp_param hp_param_run_a = {
    .name = "run_a",
    .argument = "run_id_a",
    .positional = true,
    .placeholder = "RUN_A",
    .help = "the run before: an id or a unique prefix",
};
const struct hp_param hp_param_run_b = {
    .name = "run_b",
    .argument = "run_id_b",
    .positional = true,
    .placeholder = "RUN_B",
    .help = "the run after; by default the last",
};
const struct hp_param hp_param_label_a = {
    .name = "label_a",
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "take as A the newest run with these labels",
};
const struct hp_param hp_param_label_b = {
    .name = "label_b",
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "take as B the newest run with these labels",
};

struct hp_run_filter hp_runs_filter(const struct hp_call *call)
{
    return (struct hp_run_filter){
        .process = hp_arg_text(call, &hp_param_filter_process),
        .labels = hp_arg(call, &hp_param_filter_labels),
        .max_age_seconds = hp_arg_number(call, &hp_param_filter_last),
    };
}

struct hp_error *hp_runs_load(const char *database, const char *name, struct hp_run_filter filter,
                              struct hp_run **out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, false, &store));
    struct hp_run_ref ref;
    HP_TRY(hp_store_resolve(store, name, &filter, &ref));
    return hp_store_load(store, &ref, out);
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

struct hp_error *hp_runs_find(const char *database, struct hp_run_filter filter, hp_run_list *out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(database, false, &store));
    return hp_store_find(store, &filter, out);
}
