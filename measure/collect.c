#include "measure/collect.h"

#include "base/text.h"
#include "measure/counting.h"
#include "measure/pipeline.h"
#include "sampler/cpu_identity.h"
#include "tma/sampled.h"

enum {
    DEFAULT_SECONDS = 30,
    PROFILE_RATE_HZ = 971,
};

struct collection {
    struct hp_subject subject;
    struct hp_target *target;
    struct hp_counting counting;
    struct hp_run *run;
    struct hp_slot_sampling slots; // these two only by function
    struct hp_pipeline *pipeline;
};

static void collection_deinit(struct collection *collection)
{
    hp_pipeline_destroy(collection->pipeline);
    hp_slot_sampling_deinit(&collection->slots);
    hp_run_destroy(collection->run);
    hp_counting_deinit(&collection->counting);
    hp_target_destroy(collection->target);
}

static struct hp_error *point_to_record(struct hp_error *error)
{
    if (!error || error->code != HP_ERROR_UNSUPPORTED)
        return error;
    HP_AUTO_FREE char *remedy = error->hint ? hp_format("; or %s", error->hint) : hp_strdup("");
    return hp_error_hint(hp_error_context(error, "no top-down analysis"),
                         "use {record}, which shows where the time goes on any machine%s", remedy);
}

static struct hp_error *plan(const struct hp_collect_options *options,
                             struct collection *collection)
{
    struct hp_tma_request request = {
        .level = options->level,
        .all_metrics = options->level == HP_TMA_DEEPEST_LEVEL || options->all_metrics,
        .system_wide = options->subject.target.system_wide,
        .beside_sampler = options->by_function,
    };
    struct hp_cpu cpu;
    HP_TRY(hp_cpu_identify(&cpu));
    // Counting the very events that are sampled would only halve their time on the counters.
    bool samples_suffice = options->by_function && request.level == HP_TMA_SAMPLED_LEVEL &&
                           !request.all_metrics && !request.system_wide && cpu.pmu_count == 1 &&
                           !cpu.pmus[0].has_slots;
    if (!samples_suffice)
        HP_TRY(hp_tma_study_create(&cpu, request, &collection->counting.study));
    return options->by_function ? hp_slot_sampling_init(&collection->slots, &cpu) : NULL;
}

// For the whole system, a process only names and bounds the run, so it need not be running.
static struct hp_error *create_target(struct collection *collection)
{
    struct hp_target_options *options = &collection->subject.target;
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
    hp_progress_report(&collection->subject.progress, elapsed_seconds,
                       collection->subject.target.limit_seconds, "%.1f s counted%s",
                       elapsed_seconds, hp_target_state(collection->target));
}

struct hp_error *hp_collect(const struct hp_collect_options *options, struct hp_run **out,
                            struct hp_exit *exit)
{
    HP_SCOPED(collection_deinit) struct collection collection = {.subject = options->subject};
    struct hp_target_options *target = &collection.subject.target;
    if (!target->launch.argv[0] && target->limit_seconds == 0)
        target->limit_seconds = DEFAULT_SECONDS;
    HP_TRY(point_to_record(plan(options, &collection)));
    HP_TRY(create_target(&collection));
    struct hp_run *run = collection.run =
        hp_subject_new_run(&options->subject, "collect", collection.target);
    const struct hp_pipeline_options sampling = {.sampler.rate_hz = PROFILE_RATE_HZ,
                                                 .slots = &collection.slots};
    if (options->by_function)
        HP_TRY(hp_pipeline_start(&sampling, collection.target, run, &collection.pipeline));
    if (collection.counting.study)
        HP_TRY(hp_counting_start(&collection.counting, collection.target));
    HP_TRY(hp_subject_start(&options->subject, collection.target));
    hp_target_wait(collection.target, tick, &collection);
    if (collection.counting.study)
        hp_counters_enable(collection.counting.counters, false);
    if (collection.pipeline)
        hp_pipeline_stop(collection.pipeline);

    exit->status = hp_target_finish(collection.target, run);
    exit->interrupted = collection.target->interrupted;
    if (collection.counting.study)
        run->cpu_seconds = hp_counting_finish(&collection.counting, run);
    if (collection.pipeline)
        hp_pipeline_finish(collection.pipeline);
    if (collection.target->unattended_seconds > 0)
        hp_warn(&run->notes, HP_NOTE_PROFILER_STOPPED,
                "Measuring was held up when the target ended, so the wall time may be up to %s too "
                "long.",
                hp_seconds(collection.target->unattended_seconds).text);
    hp_progress_end(&options->subject.progress);
    *out = HP_MOVE(collection.run);
    return NULL;
}
