// `list` and `delete`.
#include "store/runs.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "report/list.h"
#include "store/store.h"

static struct hp_run_filter list_filter(const struct hp_call *call)
{
    size_t limit = hp_arg_number(call, &hp_param_limit);
    struct hp_run_filter filter = hp_runs_filter(call);
    filter.limit = limit ? limit + 1 : 0; // to know whether there are more
    return filter;
}

static bool write_page(void *writer, const hp_run_list *page, bool is_last)
{
    return hp_list_write_page(writer, page, is_last);
}

static struct hp_error *stream_list(const struct hp_command_run *run, struct hp_view *view)
{
    struct hp_run_filter filter = list_filter(&run->call);
    struct hp_list_writer writer = {run->format, view, hp_arg_number(&run->call, &hp_param_limit),
                                    .is_recent = filter.max_age_seconds > 0};
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(hp_arg_text(&run->call, &hp_param_db), false, &store));
    return hp_store_walk(store, filter, write_page, &writer);
}

static struct hp_error *list(struct hp_command_run *run)
{
    run->stream = stream_list;
    return NULL;
}

const struct hp_command hp_list_command = {
    .name = "list",
    .summary = "list stored runs, newest first",
    .params = HP_PARAMS(HP_FILTER_PARAMS, &hp_param_limit, &hp_param_db),
    .formats = HP_IN(CSV),
    .run = list,
};

static const struct hp_param runs_param = HP_PARAM(
    "runs", LIST, "RUN...", "runs to delete: ids, unique prefixes, or last", .positional = true);
static const struct hp_param older_than_param =
    HP_PARAM("older_than", DURATION, "TIME",
             "delete the runs that started longer ago than this, such as 30d");
static const struct hp_param dry_run_param =
    HP_FLAG("dry_run", "only say what would be deleted", .letter = 'n');

static struct hp_error *choose_by_name(struct hp_store *store, const cJSON *names, hp_run_refs *out)
{
    HP_EACH_JSON (name, names) {
        struct hp_run_ref ref;
        HP_TRY(hp_store_resolve(store, name->valuestring, NULL, &ref));
        if (ref.read_only)
            return hp_error_create(HP_ERROR_DENIED,
                                   "run %s is in topdown-profiler's tables, which hotprof never "
                                   "changes; nothing was deleted",
                                   ref.id);
        bool repeated = false;
        HP_EACH (earlier, *out)
            repeated |= hp_equal(earlier->id, ref.id);
        if (!repeated)
            HP_PUSH(*out, ref);
    }
    return NULL;
}

static struct hp_answer *describe_deletion(const hp_run_refs *chosen, bool dry_run, bool with_ids)
{
    cJSON *json = hp_json_object();
    hp_json_add_number(json, "deleted", dry_run ? 0 : chosen->count);
    hp_json_add_bool(json, "dry_run", dry_run);
    cJSON *ids = hp_json_add_array(json, "run_ids");
    HP_AUTO_FREE char *lines = hp_alloc(chosen->count + 1, HP_RUN_ID_SIZE + sizeof("  \n"));
    char *end = lines;
    HP_EACH (ref, *chosen) {
        hp_json_add_string(ids, NULL, ref->id);
        end += sprintf(end, "  %s\n", ref->id);
    }
    return hp_answer_plain(json, "%s %zu run%s.\n%s", dry_run ? "Would delete" : "Deleted",
                           chosen->count, hp_plural(chosen->count), with_ids ? lines : "");
}

static struct hp_error *delete_runs(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    const cJSON *names = hp_arg(call, &runs_param);
    struct hp_run_filter filter = hp_runs_filter(call);
    filter.min_age_seconds = hp_arg_number(call, &older_than_param);
    if ((names != NULL) != (bool)isnan(filter.min_age_seconds))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "say which runs to delete, either by id or by age"),
            "{delete=RUN...} or {delete=--older-than 30d}");
    if (names && (filter.process || filter.labels))
        return hp_error_create(HP_ERROR_USAGE, "--process and --label go with --older-than");

    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(hp_arg_text(call, &hp_param_db), false, &store));
    HP_AUTO_VEC hp_run_refs chosen = {0};
    HP_TRY(names ? choose_by_name(store, names, &chosen)
                 : hp_store_find_own_refs(store, &filter, &chosen));
    bool dry_run = hp_arg_flag(call, &dry_run_param);
    if (!dry_run)
        HP_TRY(hp_store_delete(store, &chosen));
    run->outcome.answer = describe_deletion(&chosen, dry_run, dry_run || names);
    return NULL;
}

const struct hp_command hp_delete_command = {
    .name = "delete",
    .summary = "delete stored runs, by id or by age",
    .params = HP_PARAMS(&runs_param, &older_than_param, &hp_param_filter_process,
                        &hp_param_filter_labels, &dry_run_param, &hp_param_db),
    .run = delete_runs,
};
