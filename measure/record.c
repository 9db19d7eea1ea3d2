#include "measure/record.h"

#include <inttypes.h>

#include "measure/runtimes.h"
#include "sampler/input.h"
#include "sampler/machine_speed.h"

struct recording {
    const struct hp_record_options *options;
    int done; // repeats
    struct hp_target *target;
    struct hp_pipeline *pipeline;
};

static void tick(void *context, double elapsed_seconds)
{
    const struct recording *recording = context;
    const struct hp_subject *subject = &recording->options->subject;
    int repeats = recording->options->repeats;
    HP_AUTO_FREE char *state =
        hp_format("%.1f s, %" PRIu64 " samples%s", elapsed_seconds,
                  hp_pipeline_tick(recording->pipeline), hp_target_state(recording->target));
    if (repeats > 1)
        hp_progress_report(&subject->progress, recording->done, repeats, "run %d of %d, %s",
                           recording->done + 1, repeats, state);
    else
        hp_progress_report(&subject->progress, elapsed_seconds, subject->target.limit_seconds, "%s",
                           state);
}

static struct hp_error *record_once(const struct hp_record_options *options, int done,
                                    struct hp_input *input, struct hp_run **out,
                                    struct hp_exit *exit)
{
    struct hp_target_options target_options = options->subject.target;
    if (input)
        HP_TRY(hp_input_rewind(input, &target_options.launch.input_fd));
    HP_SCOPED(hp_node_launch_deinit) struct hp_node_launch node = {0};
    if (!options->leaves_node_alone)
        hp_node_launch_prepare(&node, &target_options.launch);
    HP_AUTO(hp_target) struct hp_target *target = NULL;
    HP_TRY(hp_target_create(&target_options, &target));
    HP_AUTO(hp_run) struct hp_run *run = hp_subject_new_run(&options->subject, "record", target);
    HP_AUTO(hp_pipeline) struct hp_pipeline *pipeline = NULL;
    struct hp_pipeline_options pipeline_options = options->pipeline;
    pipeline_options.sampler.with_frame_chain = hp_target_may_run_go(&target_options, target);
    HP_TRY(hp_pipeline_start(&pipeline_options, target, run, &pipeline));
    double reference_seconds = options->repeats > 1 ? hp_time_reference_work() : 0;
    if (options->before_start)
        options->before_start(options->context);
    HP_TRY(hp_subject_start(&options->subject, target));
    hp_target_wait(target, tick, &(struct recording){options, done, target, pipeline});
    hp_pipeline_stop(pipeline);
    exit->status = hp_target_finish(target, run);
    exit->interrupted = target->interrupted;
    hp_pipeline_finish(pipeline);
    hp_node_launch_clear(&node, &target_options.launch, run->profile);
    if (options->repeats > 1)
        run->reference_seconds = (reference_seconds + hp_time_reference_work()) / 2;
    *out = HP_MOVE(run);
    return NULL;
}

// Such a recording did other work, and would spoil the mean.
static bool is_spoilt(const struct hp_run *run, const struct hp_exit *exit)
{
    return exit->interrupted || (exit->status && run->ending != HP_ENDING_TIME_LIMIT);
}

struct hp_error *hp_record(const struct hp_record_options *options, struct hp_run **out,
                           struct hp_exit *exit)
{
    const struct hp_target_options *target = &options->subject.target;
    if (options->repeats > 1 && !target->launch.argv[0] && !target->limit_seconds)
        return hp_error_create(HP_ERROR_USAGE, "{repeat} needs a program to launch, or {duration}");
    if (options->warmups && !target->launch.argv[0])
        return hp_error_create(HP_ERROR_USAGE, "{warmup_runs} needs a program to launch");
    HP_AUTO(hp_input)
    struct hp_input *input = options->repeats + options->warmups > 1 && target->launch.argv[0]
                                 ? hp_input_create()
                                 : NULL;
    HP_TRY(record_once(options, 0, input, out, exit));
    for (int left = options->warmups; left && !is_spoilt(*out, exit); left--) {
        hp_run_destroy(HP_MOVE(*out));
        HP_TRY(record_once(options, 0, input, out, exit));
    }
    for (int done = 1; done < options->repeats; done++) {
        HP_AUTO(hp_run) struct hp_run *next = NULL;
        HP_AUTO(hp_error)
        struct hp_error *error =
            is_spoilt(*out, exit) ? NULL : record_once(options, done, input, &next, exit);
        if (!next || is_spoilt(next, exit)) {
            hp_warn(&(*out)->notes, HP_NOTE_REPEATS_MISSING,
                    "This holds only %d of %d repeats: %s.", done, options->repeats,
                    error               ? error->message
                    : exit->interrupted ? "recording was interrupted"
                                        : "the program failed");
            break;
        }
        hp_run_add_repeat(*out, next);
    }
    hp_progress_end(&options->subject.progress);
    return NULL;
}
