#include "tma/core_study.h"

#include <errno.h>

#define ANY_THREAD_BIT (1ULL << 21)

static struct perf_event_attr within_rights(const struct hp_tma_core_study *core,
                                            struct perf_event_attr attr)
{
    attr.exclude_kernel |= core->cpu->user_only;
    attr.exclude_hv = attr.exclude_kernel;
    return attr;
}

static struct perf_event_attr attr_of(const struct hp_tma_core_study *core,
                                      const struct hp_tma_event *event)
{
    bool from_libpfm = event->counters == HP_TMA_SLOTS_COUNTER && core->pmu->slots_config;
    return within_rights(core, (struct perf_event_attr){
                                   .type = core->pmu->type,
                                   .config = from_libpfm ? core->pmu->slots_config : event->config,
                                   .config1 = event->config1,
                                   .exclude_user = (event->flags & HP_TMA_KERNEL_ONLY) != 0,
                                   .exclude_kernel = (event->flags & HP_TMA_USER_ONLY) != 0,
                               });
}

static struct hp_counter_group group_of(const struct hp_tma_core_study *core,
                                        const struct hp_tma_set *events)
{
    const struct hp_tma_definitions *definitions = core->model->definitions;
    struct hp_tma_lineup lineup;
    hp_tma_line_up(definitions, events, &lineup);
    struct hp_counter_group group = {.count = lineup.count};
    for (size_t i = 0; i < lineup.count; i++)
        group.attrs[i] = attr_of(core, &definitions->events.items[lineup.events[i]]);
    return group;
}

static const char *ask_kernel(const struct hp_tma_core_study *core,
                              const struct hp_tma_event *event)
{
    struct perf_event_attr attr = attr_of(core, event);
    int errnum = core->cpu->try_group(&attr, 1);
    if (!errnum)
        return NULL;
    if (errnum == EACCES || errnum == EPERM)
        return event->config & ANY_THREAD_BIT
                   ? "counts both threads of a core, which takes root or CAP_PERFMON"
                   : "takes root or CAP_PERFMON";
    return event->extra_register && core->cpu->guest
               ? "needs a register that this virtual machine lacks"
               : "is refused by the kernel";
}

static const char *obstacle(void *context, const struct hp_tma_event *event)
{
    const struct hp_tma_core_study *core = context;
    if (event->flags & HP_TMA_BOTH_SIBLINGS)
        return "is a figure of one core, and totals have none";
    if (event->flags & HP_TMA_SYSTEM_ONLY && !core->request.system_wide)
        return "includes the core's other thread, so it suits only a count of the whole system";
    if (event->flags & HP_TMA_KERNEL_ONLY && core->cpu->user_only)
        return "counts in the kernel, which takes root, CAP_PERFMON or "
               "kernel.perf_event_paranoid=1";
    if (event->flags & HP_TMA_FROM_METRICS || event->counters == HP_TMA_SLOTS_COUNTER)
        return !core->pmu->has_slots   ? "needs the slots counter, which this machine lacks"
               : core->request.sampled ? "cannot be sampled"
                                       : NULL;
    if (event->config & ~core->pmu->config_bits)
        return "has an encoding that this kernel does not support";
    const bool lacks[HP_TMA_REGISTER_COUNT] = {[HP_TMA_OFFCORE_REGISTER] = core->pmu->lacks_offcore,
                                               [HP_TMA_LATENCY_REGISTER] = core->pmu->lacks_latency,
                                               [HP_TMA_FRONTEND_REGISTER] =
                                                   core->pmu->lacks_frontend};
    if (lacks[event->extra_register])
        return "needs a register that this kernel does not program, being older than the CPU";
    // These are what a hypervisor or a lack of privilege takes away.
    if (core->cpu->guest || event->extra_register || event->config & ANY_THREAD_BIT)
        return ask_kernel(core, event);
    return NULL;
}

static bool fits_model(void *context, const struct hp_tma_set *events)
{
    return hp_tma_group_fits(&((struct hp_tma_core_study *)context)->limits, events);
}

// The kernel tries a group on an idle PMU, so stand-ins take the counters that others will hold.
static bool kernel_takes(const struct hp_tma_core_study *core, const struct hp_tma_set *events)
{
    struct hp_counter_group group = group_of(core, events);
    for (int i = 0; i < core->limits.watchdog + core->limits.sampler; i++)
        group.attrs[group.count++] = within_rights(core, hp_core_pmu_cycles(core->pmu));
    return core->cpu->try_group(group.attrs, group.count) == 0;
}

static bool fits_kernel(void *context, const struct hp_tma_set *events)
{
    return fits_model(context, events) && kernel_takes(context, events);
}

// A guest, or Skylake booted with nosmt, has fewer counters than its model, and a kernel may have
// stricter rules than the vendor's list. Asking the kernel at each step copes with both, but is
// slower.
static void plan_groups(struct hp_tma_core_study *core)
{
    core->plan.fits = fits_model;
    core->sets = hp_tma_plan(&core->plan);
    HP_EACH (events, core->sets)
        if (!kernel_takes(core, events)) {
            free(core->sets.items);
            core->plan.fits = fits_kernel;
            core->sets = hp_tma_plan(&core->plan);
            return;
        }
}

struct hp_error *hp_tma_core_study_init(struct hp_tma_core_study *core, const char *model_name,
                                        hp_counter_groups *groups)
{
    HP_TRY(hp_tma_model_load(model_name, &core->model));
    core->limits = (struct hp_tma_limits){core->model->definitions, core->pmu->smt,
                                          core->cpu->nmi_watchdog, core->request.beside_sampler};
    core->plan = (struct hp_tma_plan_request){
        .model = core->model,
        .binding = hp_tma_binding_create(
            core->model, (struct hp_tma_circumstances){core->pmu->smt, obstacle, core}),
        .level = core->request.level,
        .all_metrics = core->request.all_metrics,
        .context = core,
    };
    plan_groups(core);
    core->first_group = groups->count;
    HP_EACH (events, core->sets)
        HP_PUSH(*groups, group_of(core, events));
    return NULL;
}

void hp_tma_core_study_deinit(struct hp_tma_core_study *core)
{
    free(core->sets.items);
    hp_tma_binding_destroy(core->plan.binding);
    hp_tma_model_destroy(core->model);
}
