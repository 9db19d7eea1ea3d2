#include "measure/collect.h"

#include "measure/counting.h"
#include "measure/params.h"
#include "sampler/cpu_identity.h"
#include "sampler/processes.h"
#include "tma/model.h"

enum {
    DEFAULT_SECONDS = 30
};

const struct hp_param hp_param_level = {
    .name = "level",
    .letter = 'l',
    .type = HP_PARAM_INTEGER,
    .fallback = "2",
    .least = 1,
    .most = HP_TMA_DEEPEST_LEVEL,
    .placeholder = "LEVEL",
    .help = "depth of the top-down tree, 1 to 6; deeper levels need longer runs",
};
const struct hp_param hp_param_all_metrics = {
    .name = "all_metrics",
    .type = HP_PARAM_FLAG,
    .help = "also count the Info_* and Bottleneck_* metrics, as level 6 does",
};

struct collection {
    const struct hp_call *call;
    struct hp_target_options options;
    struct hp_target *target;
    struct hp_counting counting;
};

static void collection_deinit(struct collection *collection)
{
    hp_counting_deinit(&collection->counting);
    hp_target_destroy(collection->target);
    hp_target_args_deinit(&collection->options);
}

static struct hp_error *point_to_record(struct hp_error *error)
{
    if (!error || error->code != HP_ERROR_UNSUPPORTED)
        return error;
    HP_AUTO_FREE char *remedy = error->hint ? hp_format("; or %s", error->hint) : hp_strdup("");
    return hp_error_hint(hp_error_context(error, "no top-down analysis"),
                         "use `hotprof record`, which shows where the time goes on any machine%s",
                         remedy);
}

static struct hp_error *plan(struct collection *collection)
{
    const cJSON *args = collection->call->args;
    int level = hp_json_number(args, hp_param_level.name);
    struct hp_tma_request request = {
        .level = level,
        .all_metrics =
            level == HP_TMA_DEEPEST_LEVEL || hp_json_bool(args, hp_param_all_metrics.name),
        .system_wide = collection->options.system_wide,
    };
    struct hp_cpu cpu;
    HP_TRY(hp_cpu_identify(&cpu));
    return hp_tma_study_create(&cpu, request, &collection->counting.study);
}

// For the whole system, a process only names and bounds the run, so it need not be running.
static struct hp_error *create_target(struct collection *collection)
{
    struct hp_target_options *options = &collection->options;
    const char *name = options->process;
    if (options->system_wide && name && *name && !options->launch.argv[0]) {
        HP_AUTO_VEC hp_pids pids = {0};
        HP_AUTO(hp_error) struct hp_error *absence = hp_processes_find(name, &pids);
        if (absence && absence->code == HP_ERROR_NOT_FOUND)
            options->process = NULL;
    }
    struct hp_target *target;
    HP_TRY(hp_target_create(options, &target));
    collection->target = target;
    if (name && !options->process) {
        free(target->process_name);
        target->process_name = hp_strdup(name);
    }
    return NULL;
}

static void tick(void *context, double elapsed_seconds)
{
    const struct collection *collection = context;
    hp_call_progress(collection->call, elapsed_seconds, collection->options.limit_seconds,
                     "%.1f s counted%s", elapsed_seconds,
                     collection->target->interrupted ? "; Ctrl-C again ends the program" : "");
}

struct hp_error *hp_collect(const struct hp_call *call, struct hp_run **out, int *exit_status,
                            bool *interrupted)
{
    HP_SCOPED(collection_deinit)
    struct collection collection = {.call = call, .options = hp_target_args(call->args)};
    if (!collection.options.launch.argv[0] && collection.options.limit_seconds == 0)
        collection.options.limit_seconds = DEFAULT_SECONDS;
    HP_TRY(point_to_record(plan(&collection)));
    HP_TRY(create_target(&collection));
    HP_TRY(hp_counting_start(&collection.counting, collection.target));
    HP_TRY(hp_target_start(collection.target));
    hp_target_wait(collection.target, tick, &collection);
    hp_counters_enable(collection.counting.counters, false);

    struct hp_run *run = hp_target_new_run(call, "collect", collection.target);
    *exit_status = hp_target_finish(collection.target, run);
    *interrupted = collection.target->interrupted;
    run->cpu_seconds = hp_counting_finish(&collection.counting, run);
    hp_call_progress_end(call);
    *out = run;
    return NULL;
}
