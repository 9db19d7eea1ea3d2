// Takes context-switch records and CPU frequencies during a recording.
#include "measure/probe.h"

#include "profile/schedule.h"
#include "report/threads/findings.h"
#include "sampler/cpufreq.h"
#include "sampler/machine.h"

static const struct hp_param no_switches_param = {
    .name = "no_switches",
    .type = HP_PARAM_FLAG,
    .help = "take no context-switch records: cheaper for a program that switches very often, but "
            "`threads` has nothing to show",
};

// The schedule fills in the utilisation's threads on one thread, and the poll its frequencies on
// another.
struct state {
    enum hp_target_kind kind;
    struct hp_utilisation *utilisation;
    struct hp_schedule *schedule;
    struct hp_cpufreq cpufreq;
};

static void configure(const struct hp_call *call, struct hp_sampler_options *options)
{
    options->context_switches = !hp_json_bool(call->args, no_switches_param.name);
}

static void *begin(const struct hp_call *call, const struct hp_target *target,
                   const struct hp_sampler *sampler)
{
    if (hp_json_bool(call->args, no_switches_param.name))
        return NULL;
    struct state *state = HP_NEW(struct state);
    state->kind = target->kind;
    state->utilisation = HP_NEW(struct hp_utilisation);
    state->schedule = hp_schedule_create(state->utilisation, hp_sampler_opened_ns(sampler),
                                         target->kind == HP_TARGET_SYSTEM);
    state->cpufreq = (struct hp_cpufreq){HP_CPU_DIRECTORY, .cpus = hp_online_cpus()};
    return state;
}

static void consume(void *context, const struct hp_event *event, uint32_t location)
{
    (void)location;
    hp_schedule_add(((struct state *)context)->schedule, event);
}

static void tick(void *context)
{
    struct state *state = context;
    hp_cpufreq_poll(&state->cpufreq, state->utilisation);
}

static void finish(void *context, const struct hp_sampler *sampler, struct hp_run *run)
{
    struct state *state = context;
    struct hp_utilisation *utilisation = state->utilisation;
    int64_t end_ns = hp_sampler_stopped_ns(sampler);
    int64_t blind_ns = hp_schedule_finish(state->schedule, end_ns);
    if (!state->cpufreq.next) // the run was shorter than a tick
        tick(state);
    utilisation->window_ns = state->kind == HP_TARGET_LAUNCHED
                                 ? run->wall_seconds * 1e9
                                 : end_ns - hp_sampler_opened_ns(sampler);
    utilisation->recorded_ns = HP_MAX(utilisation->window_ns - blind_ns, 0);
    utilisation->lost_events = hp_sampler_lost(sampler, HP_STREAM_SWITCHES);
    utilisation->cpu_count = state->cpufreq.cpus.count;
    hp_utilisation_finish(utilisation, end_ns);
    hp_utilisation_save(utilisation, run);
    hp_threads_warn_of_loss(utilisation, run->warnings);
}

static void destroy(void *context)
{
    struct state *state = context;
    hp_schedule_destroy(state->schedule);
    hp_utilisation_destroy(state->utilisation);
    free(state->cpufreq.cpus.items);
    free(state);
}

static const struct hp_probe threads_probe = {.param = &no_switches_param,
                                              .configure = configure,
                                              .begin = begin,
                                              .consume = consume,
                                              .tick = tick,
                                              .finish = finish,
                                              .destroy = destroy};
HP_REGISTER(hp_probe, threads_probe)
