// `hotprof delete`.
#include <math.h>

#include "base/text.h"
#include "measure/runs.h"
#include "store/store.h"

static const struct hp_param runs_param = {
    .name = "runs",
    .type = HP_PARAM_LIST,
    .positional = true,
    .placeholder = "RUN...",
    .help = "runs to delete: ids, unique prefixes, or last",
};
static const struct hp_param older_than_param = {
    .name = "older_than",
    .type = HP_PARAM_DURATION,
    .placeholder = "TIME",
    .help = "delete the runs that started longer ago than this, such as 30d",
};
static const struct hp_param dry_run_param = {
    .name = "dry_run",
    .letter = 'n',
    .type = HP_PARAM_FLAG,
    .help = "only say what would be deleted",
};

static struct hp_error *check_choice(const cJSON *args)
{
    bool by_name = cJSON_GetArraySize(hp_json_get(args, runs_param.name));
    bool by_age = hp_json_get(args, older_than_param.name);
    struct hp_run_filter filter = hp_runs_filter(args);
    if (by_name == by_age)
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "say which runs to delete, either by id or by age"),
            "`hotprof delete RUN...` or `hotprof delete --older-than 30d`");
    if (by_name && (filter.process || cJSON_GetArraySize(filter.labels)))
        return hp_error_create(HP_ERROR_USAGE, "--process and --label go with --older-than");
    return NULL;
}

static struct hp_error *choose_by_name(struct hp_store *store, const cJSON *names, hp_run_refs *out)
{
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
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

static struct hp_error *delete_runs(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(check_choice(call->args));
    HP_AUTO(hp_store) struct hp_store *store = NULL;
    HP_TRY(hp_store_open(hp_json_string(call->args, hp_param_db.name), false, &store));

    HP_AUTO_VEC hp_run_refs chosen = {0};
    struct hp_run_filter filter = hp_runs_filter(call->args);
    filter.min_age_seconds = hp_json_number(call->args, older_than_param.name);
    HP_TRY(isnan(filter.min_age_seconds)
               ? choose_by_name(store, hp_json_get(call->args, runs_param.name), &chosen)
               : hp_store_find_own_refs(store, &filter, &chosen));
    bool dry_run = hp_json_bool(call->args, dry_run_param.name);
    if (!dry_run)
        HP_TRY(hp_store_delete(store, &chosen));

    hp_json_add_number(result->data, "deleted", dry_run ? 0 : chosen.count);
    hp_json_add_bool(result->data, "dry_run", dry_run);
    cJSON *ids = hp_json_add_array(result->data, "run_ids");
    HP_EACH (ref, chosen)
        hp_json_add_string(ids, NULL, ref->id);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *ids = hp_json_get(view->data, "run_ids"), *id;
    bool dry_run = hp_json_bool(view->data, "dry_run");
    int count = cJSON_GetArraySize(ids);
    fprintf(out, "%s %d run%s.\n", dry_run ? "Would delete" : "Deleted", count,
            count == 1 ? "" : "s");
    if (dry_run || hp_json_get(view->call->args, runs_param.name))
        cJSON_ArrayForEach (id, ids)
            fprintf(out, "  %s\n", id->valuestring);
    return NULL;
}

static const struct hp_op delete_op = {
    .command = "delete",
    .order = 110,
    .summary = "delete stored runs, by id or by age",
    .params = HP_PARAMS(&runs_param, &older_than_param, &hp_param_filter_process,
                        &hp_param_filter_labels, &dry_run_param, &hp_param_db),
    .effects = HP_EFFECT_DELETES,
    .run = delete_runs,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, delete_op)
