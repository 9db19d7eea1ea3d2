// Counts what IBS says of each sample while recording.
#include "measure/probe.h"

#include "profile/memory.h"
#include "sampler/cpu_identity.h"
#include "sampler/ibs_event.h"

struct state {
    struct hp_memory_source source;
    struct hp_memory_tally *tally;
};

static void *begin(const struct hp_call *call, const struct hp_target *target,
                   const struct hp_sampler *sampler)
{
    (void)call;
    (void)target;
    const struct perf_event_attr *attr = &hp_sampler_event(sampler)->attr;
    enum hp_ibs_unit unit = hp_ibs_unit_of(attr);
    if (unit == HP_IBS_NONE)
        return NULL;
    struct hp_cpu cpu;
    HP_AUTO(hp_error) struct hp_error *unidentified = hp_cpu_identify(&cpu);
    struct state *state = HP_NEW(struct state);
    *state = (struct state){
        .source = {.ibs = unit,
                   .has_errata = unidentified || hp_ibs_has_errata(cpu.id),
                   .filtered = hp_ibs_is_filtered(unit, attr)},
        .tally = hp_memory_tally_create(),
    };
    return state;
}

static void consume(void *context, const struct hp_event *event, uint32_t location)
{
    struct state *state = context;
    if (event->type == HP_EVENT_SAMPLE)
        hp_memory_tally_add(state->tally, &state->source, event, location);
}

static void finish(void *context, const struct hp_sampler *sampler, struct hp_run *run)
{
    (void)sampler;
    hp_memory_tally_finish(((struct state *)context)->tally, NULL, run);
}

static void destroy(void *context)
{
    hp_memory_tally_destroy(((struct state *)context)->tally);
    free(context);
}

static const struct hp_probe memory_probe = {
    .begin = begin, .consume = consume, .finish = finish, .destroy = destroy};
HP_REGISTER(hp_probe, memory_probe)
