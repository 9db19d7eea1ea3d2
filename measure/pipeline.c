#include "measure/pipeline.h"

#include <inttypes.h>

#include "measure/params.h"
#include "measure/probe.h"
#include "symbolize/builder.h"

// The default is not round, because a round rate falls into step with periodic work.
const struct hp_param hp_param_frequency = {
    .name = "frequency",
    .letter = 'F',
    .type = HP_PARAM_INTEGER,
    .fallback = "999",
    .least = 1,
    .most = 100000,
    .placeholder = "HZ",
    .help = "samples per second of CPU time",
};
const struct hp_param hp_param_event = {
    .name = "event",
    .letter = 'e',
    .placeholder = "EVENT",
    .help = "event to sample, by perf's or libpfm4's name; by default cycles, or cpu-clock without "
            "a PMU",
};

struct running_probe {
    const struct hp_probe *probe;
    void *state;
};

struct pipeline {
    const struct hp_call *call;
    struct hp_target_options options;
    struct hp_target *target;
    struct hp_run *run;
    struct hp_sampler *sampler;
    struct hp_builder *builder;
    HP_VEC(struct running_probe) probes;
};

void hp_pipeline_add_params(hp_params *params)
{
    HP_EACH_REGISTERED (hp_probe, probe)
        if ((*probe)->param)
            HP_PUSH(*params, (*probe)->param);
}

// The sampler goes first, since its thread uses the rest.
static void pipeline_deinit(struct pipeline *pipeline)
{
    hp_sampler_destroy(pipeline->sampler);
    HP_EACH (running, pipeline->probes)
        if (running->probe->destroy)
            running->probe->destroy(running->state);
    free(pipeline->probes.items);
    hp_builder_destroy(pipeline->builder);
    hp_run_destroy(pipeline->run);
    hp_target_destroy(pipeline->target);
    hp_target_args_deinit(&pipeline->options);
}

static void preview(void *context, const struct hp_event *event)
{
    hp_builder_preview(((struct pipeline *)context)->builder, event);
}

static void consume(void *context, const struct hp_event *event)
{
    struct pipeline *pipeline = context;
    uint32_t location = hp_builder_add(pipeline->builder, event);
    if (event->type == HP_EVENT_SAMPLE)
        hp_sampler_hint_stack_base(pipeline->sampler, event->tid,
                                   hp_builder_stack_base(pipeline->builder));
    HP_EACH (running, pipeline->probes)
        if (running->probe->consume)
            running->probe->consume(running->state, event, location);
}

static void pause_builder(void *context)
{
    hp_builder_pause(((struct pipeline *)context)->builder);
}

static void tick(void *context, double elapsed_seconds)
{
    struct pipeline *pipeline = context;
    HP_EACH (running, pipeline->probes)
        if (running->probe->tick)
            running->probe->tick(running->state);
    hp_call_progress(pipeline->call, elapsed_seconds, pipeline->options.limit_seconds,
                     "%.1f s, %" PRIu64 " samples%s", elapsed_seconds,
                     hp_sampler_samples_so_far(pipeline->sampler),
                     pipeline->target->interrupted ? "; Ctrl-C again ends the program" : "");
}

static struct hp_error *prepare(struct pipeline *pipeline)
{
    const struct hp_call *call = pipeline->call;
    struct hp_sampler_options options = {
        .event = hp_json_string(call->args, hp_param_event.name),
        .rate_hz = hp_json_number(call->args, hp_param_frequency.name),
    };
    HP_EACH_REGISTERED (hp_probe, probe)
        if ((*probe)->configure)
            (*probe)->configure(call, &options);
    HP_TRY(hp_target_create(&pipeline->options, &pipeline->target));
    HP_TRY(hp_sampler_create(&options, pipeline->target, &pipeline->sampler));

    pipeline->run = hp_target_new_run(call, "record", pipeline->target);
    pipeline->run->profile = hp_profile_create();
    hp_profile_add_event(pipeline->run->profile, hp_sampler_event(pipeline->sampler)->name);
    pipeline->builder = hp_builder_create(pipeline->run->profile, true);
    HP_EACH_REGISTERED (hp_probe, probe) {
        void *state =
            (*probe)->begin ? (*probe)->begin(call, pipeline->target, pipeline->sampler) : NULL;
        if (state)
            HP_PUSH(pipeline->probes, {*probe, state});
    }
    return hp_sampler_start(pipeline->sampler,
                            (struct hp_event_sink){preview, consume, pause_builder, pipeline});
}

struct hp_error *hp_pipeline_record(const struct hp_call *call, struct hp_run **out,
                                    int *exit_status, bool *interrupted)
{
    HP_SCOPED(pipeline_deinit)
    struct pipeline pipeline = {.call = call, .options = hp_target_args(call->args)};
    HP_TRY(prepare(&pipeline));
    HP_TRY(hp_target_start(pipeline.target));
    hp_target_wait(pipeline.target, tick, &pipeline);
    hp_sampler_stop(pipeline.sampler);
    *exit_status = hp_target_finish(pipeline.target, pipeline.run);
    *interrupted = pipeline.target->interrupted;

    hp_builder_finish(pipeline.builder);
    hp_sampler_account(pipeline.sampler, pipeline.run);
    HP_EACH (running, pipeline.probes)
        if (running->probe->finish)
            running->probe->finish(running->state, pipeline.sampler, pipeline.run);
    hp_call_progress_end(call);
    *out = HP_MOVE(pipeline.run);
    return NULL;
}
