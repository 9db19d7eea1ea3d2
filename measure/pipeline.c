#include "measure/pipeline.h"

#include "measure/assembly.h"
#include "measure/counting.h"
#include "measure/waits/wakeups.h"
#include "sampler/cpu_identity.h"
#include "sampler/cpufreq.h"
#include "sampler/ibs_event.h"
#include "sampler/machine.h"

struct hp_pipeline {
    struct hp_pipeline_options options;
    const struct hp_target *target;
    struct hp_sampler *sampler;
    struct hp_assembly assembly;
    // It fills in the utilisation's frequencies, while the analysis thread fills in the rest.
    struct hp_cpufreq cpufreq;
    struct hp_counting counting;
    struct hp_memory_source memory_aid;
};

// The sampler goes first, since its thread uses the rest.
void hp_pipeline_destroy(struct hp_pipeline *pipeline)
{
    if (!pipeline)
        return;
    hp_sampler_destroy(pipeline->sampler);
    hp_counting_deinit(&pipeline->counting);
    hp_assembly_deinit(&pipeline->assembly);
    free(pipeline->cpufreq.cpus.items);
    free(pipeline);
}

static void preview(void *context, const struct hp_event *event)
{
    hp_builder_preview(((struct hp_pipeline *)context)->assembly.builder, event);
}

static void expect(void *context, struct hp_event *const *events, size_t count)
{
    hp_builder_expect(((struct hp_pipeline *)context)->assembly.builder, events, count);
}

static void add_aid(struct hp_pipeline *pipeline, const struct hp_event *event)
{
    size_t first_slot = pipeline->sampler->choices.count - pipeline->options.sampler.aids.count;
    if (event->sample.event < first_slot)
        hp_assembly_add_memory_aid(&pipeline->assembly, event, &pipeline->memory_aid);
    else
        hp_slot_sampling_add(pipeline->options.slots, event->sample.event - first_slot, event->tid,
                             hp_builder_locate(pipeline->assembly.builder, event));
}

static void consume(void *context, const struct hp_event *event)
{
    struct hp_pipeline *pipeline = context;
    bool is_sample = event->type == HP_EVENT_SAMPLE;
    if (is_sample && pipeline->options.keeps &&
        !pipeline->options.keeps(pipeline->options.context, event))
        return;
    if (is_sample && event->sample.event >= pipeline->sampler->event_count) {
        add_aid(pipeline, event);
        return;
    }
    hp_assembly_add(&pipeline->assembly, event);
    if (is_sample)
        hp_sampler_hint_stack_base(pipeline->sampler, event->tid,
                                   hp_builder_stack_base(pipeline->assembly.builder));
}

static void pause_builder(void *context)
{
    struct hp_pipeline *pipeline = context;
    hp_builder_pause(pipeline->assembly.builder);
    hp_sampler_hurry(pipeline->sampler, hp_builder_haste(pipeline->assembly.builder));
}

static struct hp_memory_source memory_source(const struct perf_event_attr *attr)
{
    enum hp_ibs_unit unit = hp_ibs_unit_of(attr);
    if (unit == HP_IBS_NONE)
        return (struct hp_memory_source){0};
    struct hp_cpu cpu;
    HP_AUTO(hp_error) struct hp_error *unidentified = hp_cpu_identify(&cpu);
    return (struct hp_memory_source){unit, unidentified || hp_ibs_has_errata(cpu.id),
                                     hp_ibs_is_filtered(unit, attr)};
}

static bool takes_a_counter(const struct perf_event_attr *attr, const struct hp_cpu *cpu)
{
    for (size_t i = 0; i < cpu->pmu_count; i++)
        if (attr->type == cpu->pmus[i].type)
            return true;
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

// A machine without counters is not worth a note.
static void start_topdown(struct hp_pipeline *pipeline, hp_notes *notes)
{
    struct hp_cpu cpu;
    HP_AUTO(hp_error) struct hp_error *error = hp_cpu_identify(&cpu);
    if (!cpu.pmu_count)
        return;
    struct hp_tma_request request = {.level = 2,
                                     .system_wide = pipeline->target->kind == HP_TARGET_SYSTEM};
    HP_EACH (event, pipeline->sampler->choices)
        request.beside_sampler |= takes_a_counter(&event->attr, &cpu);
    if (!error)
        error = hp_tma_study_create(&cpu, request, &pipeline->counting.study);
    if (!error)
        error = hp_counting_start(&pipeline->counting, pipeline->target);
    if (error) {
        hp_counting_deinit(&pipeline->counting);
        hp_warn_of_error(notes, HP_NOTE_TOPDOWN_MISSING, "There is no top-down summary", error);
    }
}

struct hp_error *hp_pipeline_start(const struct hp_pipeline_options *options,
                                   const struct hp_target *target, struct hp_run *run,
                                   struct hp_pipeline **out)
{
    HP_AUTO(hp_pipeline) struct hp_pipeline *pipeline = HP_NEW(struct hp_pipeline);
    *pipeline = (struct hp_pipeline){*options, .target = target};
    if (options->slots)
        pipeline->options.sampler.aids = options->slots->aids;
    struct hp_sampler *sampler;
    HP_TRY(hp_sampler_create(&pipeline->options.sampler, target, &sampler));
    pipeline->sampler = sampler;
    struct hp_assembly *assembly = &pipeline->assembly;
    *assembly = hp_assembly_of(run, true);
    struct hp_runtime_host *runtimes = hp_builder_runtime_host(assembly->builder);
    runtimes->shows_inner = options->shows_interpreter;
    runtimes->is_launched = target->kind == HP_TARGET_LAUNCHED;
    if (options->with_topdown)
        start_topdown(pipeline, &run->notes);
    int64_t opened_ns = hp_sampler_enable(sampler);
    // A launched program's first event is its exec.
    assembly->start_ns = target->kind == HP_TARGET_LAUNCHED ? 0 : opened_ns;
    assembly->credits_tails = target->kind != HP_TARGET_SYSTEM && !options->keeps &&
                              hp_event_is_clock(&pipeline->sampler->choices.items->attr);
    HP_EACH (event, pipeline->sampler->choices) {
        if (event->is_aid) {
            if (hp_ibs_unit_of(&event->attr))
                pipeline->memory_aid = memory_source(&event->attr);
            continue;
        }
        hp_profile_add_event(run->profile, event->name);
        hp_assembly_describe_event(assembly, &event->attr, memory_source(&event->attr));
    }
    if (options->sampler.scheduling != HP_NO_SCHEDULING) {
        hp_assembly_follow_threads(assembly, opened_ns, true);
        if (pipeline->sampler->follows_waits)
            hp_assembly_follow_waits(assembly, HP_WAIT_MISSED);
        pipeline->cpufreq = (struct hp_cpufreq){HP_CPU_DIRECTORY, .cpus = hp_online_cpus()};
    }
    HP_TRY(
        hp_sampler_start(pipeline->sampler, (struct hp_event_sink){preview, consume, pause_builder,
                                                                   pipeline, expect}));
    *out = HP_MOVE(pipeline);
    return NULL;
}

uint64_t hp_pipeline_tick(struct hp_pipeline *pipeline)
{
    if (pipeline->assembly.run->utilisation)
        hp_cpufreq_poll(&pipeline->cpufreq, pipeline->assembly.run->utilisation);
    return pipeline->sampler->counts.samples;
}

void hp_pipeline_stop(struct hp_pipeline *pipeline)
{
    hp_sampler_stop(pipeline->sampler);
}

void hp_pipeline_finish(struct hp_pipeline *pipeline)
{
    struct hp_run *run = pipeline->assembly.run;
    if (!pipeline->cpufreq.next) // the run was shorter than a tick
        hp_pipeline_tick(pipeline);
    int64_t end_ns = pipeline->sampler->counts.stopped_ns;
    // While we were stopped, the kernel went on recording when threads ended.
    double exit_seconds = (pipeline->sampler->last_exit_ns - pipeline->target->started_ns) / 1e9;
    if (exit_seconds < run->wall_seconds &&
        exit_seconds > run->wall_seconds - pipeline->target->unattended_seconds) {
        run->wall_seconds = exit_seconds;
        end_ns = pipeline->sampler->last_exit_ns;
    }
    hp_assembly_finish(&pipeline->assembly, end_ns,
                       pipeline->target->kind == HP_TARGET_LAUNCHED
                           ? run->wall_seconds * 1e9
                           : end_ns - pipeline->sampler->set->opened_ns);
    pipeline->sampler->counts.by_event[0].weight += pipeline->assembly.tails.weight;
    hp_sampler_account(pipeline->sampler, run);
    hp_assembly_find_causes(&pipeline->assembly, NULL);
    if (pipeline->counting.counters)
        hp_counting_finish(&pipeline->counting, run);
    if (pipeline->options.slots)
        hp_slot_sampling_finish(pipeline->options.slots, pipeline->sampler, run);
    if (!run->utilisation)
        return;
    run->utilisation->cpu_count = pipeline->cpufreq.cpus.count;
    run->utilisation->lost_events = hp_sampler_lost(pipeline->sampler, HP_STREAM_SWITCHES);
    hp_utilisation_warn_of_loss(run->utilisation, &run->notes);
    hp_waits_deduct_wakeups(run);
}

bool hp_pipeline_sees_kernel(const struct hp_pipeline *pipeline)
{
    return !pipeline->sampler->choices.items[0].attr.exclude_kernel;
}
