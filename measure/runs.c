#include "measure/runs.h"

#include <math.h>
#include <signal.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "measure/labels.h"
#include "measure/params.h"
#include "store/saved_file.h"
#include "store/store.h"

const struct hp_param hp_param_db = {
    .name = "db",
    .placeholder = "PATH|URL",
    .help = "SQLite file or postgresql:// address; by default HOTPROF_DB, or "
            "~/.local/share/hotprof/runs.db",
};
const struct hp_param hp_param_no_store = {
    .name = "no_store",
    .type = HP_PARAM_FLAG,
    .help = "do not store the run",
};
const struct hp_param hp_param_labels = {
    .name = "labels",
    .flag = "label",
    .letter = 'L',
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "label to store with the run",
};
const struct hp_param hp_param_run = {
    .name = "run",
    .positional = true,
    .placeholder = "RUN",
    .help = "a run's id, a unique prefix of it, or last (the default)",
};
const struct hp_param hp_param_filter_process = {
    .name = "process",
    .letter = 'p',
    .placeholder = "NAME",
    .help = "only runs of the process with exactly this name",
};
const struct hp_param hp_param_filter_labels = {
    .name = "labels",
    .flag = "label",
    .letter = 'L',
    .type = HP_PARAM_LABELS,
    .placeholder = "KEY=VALUE",
    .help = "only runs with this label",
};
const struct hp_param hp_param_filter_last = {
    .name = "last",
    .type = HP_PARAM_DURATION,
    .fallback = "24h",
    .placeholder = "TIME",
    .help = "only runs that started within this time; 0 is any time",
};

struct hp_run_filter hp_runs_filter(const cJSON *args)
{
    return (struct hp_run_filter){
        .process = hp_json_string(args, hp_param_filter_process.name),
        .labels = hp_json_get(args, hp_param_filter_labels.name),
        .max_age_seconds = hp_json_number(args, hp_param_filter_last.name),
    };
}

static struct hp_error *open_store(const struct hp_call *call, bool create, struct hp_store **out)
{
    return hp_store_open(hp_json_string(call->args, hp_param_db.name), create, out);
}

static struct hp_error *put(const struct hp_call *call, struct hp_run *run)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(open_store(call, true, &store));
    return hp_store_put(store, &run, 1);
}

static void save_instead(struct hp_run *run, const struct hp_error *cause)
{
    HP_AUTO_FREE char *path = NULL;
    HP_AUTO(hp_error) struct hp_error *unsaved = hp_saved_file_write(run, &path);
    const char *fix = cause->hint ? cause->hint : "mend that database, or name another with --db";
    if (unsaved) {
        hp_json_add_format(
            run->warnings, NULL,
            "The run was not stored: %s. Saving it to a file failed too: %s. Fix: %s.",
            cause->message, unsaved->message, fix);
        return;
    }
    HP_AUTO_FREE char *command = hp_text_command((char *[]){"hotprof", "import", path, NULL});
    hp_json_add_format(run->warnings, NULL,
                       "The run was not stored: %s. Fix: %s. It is saved in a file, to be stored "
                       "with: %s",
                       cause->message, fix, command);
}

void hp_runs_keep(const struct hp_call *call, struct hp_run *run)
{
    const cJSON *label;
    cJSON_ArrayForEach (label, hp_json_get(call->args, hp_param_labels.name))
        hp_json_add_string(run->labels, label->string, label->valuestring);
    const char *directory = hp_json_string(call->args, hp_param_cwd.name);
    if (!run->labelled)
        hp_labels_add_automatic(run, directory ? directory : ".");
    run->labelled = true;
    if (hp_json_bool(call->args, hp_param_no_store.name))
        return;

    // Past RLIMIT_FSIZE, a write must fail and not end the process before the report.
    struct sigaction previous;
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    HP_AUTO(hp_error) struct hp_error *error = put(call, run);
    run->stored = !error;
    if (error)
        save_instead(run, error);
    sigaction(SIGXFSZ, &previous, NULL);
}

struct hp_error *hp_runs_load(const struct hp_call *call, const char *name,
                              const struct hp_run_filter *filter, struct hp_run **out)
{
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(open_store(call, false, &store));
    struct hp_run_ref ref;
    HP_TRY(hp_store_resolve(store, name, filter, &ref));
    return hp_store_load(store, &ref, out);
}

struct hp_error *hp_runs_load_profile(const struct hp_call *call, const char *name,
                                      struct hp_run **out)
{
    HP_AUTO(hp_run) struct hp_run *run = NULL;
    HP_TRY(hp_runs_load(call, name, &(struct hp_run_filter){.with_profile = true}, &run));
    if (!run->profile)
        return hp_error_hint(hp_error_create(HP_ERROR_FAILED,
                                             "run %s, made by `%s`, has no sampled stacks", run->id,
                                             run->kind),
                             "`hotprof record` makes runs that do");
    *out = HP_MOVE(run);
    return NULL;
}

struct hp_error *hp_runs_find(const struct hp_call *call, const struct hp_run_filter *filter,
                              hp_run_list *out)
{
    *out = (hp_run_list){0};
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(open_store(call, false, &store));
    return hp_store_find(store, filter, out);
}

void hp_runs_describe(const struct hp_run *run, cJSON *row)
{
    long level = strtol(hp_json_text(run->labels, "tma_level"), NULL, 10);
    hp_json_add_string(row, "run_id", run->id);
    hp_json_add_string(row, "started_at", hp_timestamp(run->started_ns).text);
    hp_json_add_string(row, "process_name", run->process_name);
    hp_json_add_number(row, "level", level > 0 ? level : NAN);
    hp_json_add_rounded(row, "duration", run->wall_seconds, 6);
    hp_json_add(row, "labels", cJSON_Duplicate(run->labels, true));
    hp_json_add_string(row, "kind", run->kind);
    hp_json_add_string(row, "command", run->command);
    hp_json_add_rounded(row, "cpu_seconds", run->cpu_seconds, 6);
}
