#include "measure/assembly.h"

#include "measure/findings/findings.h"
#include "profile/own_code.h"
#include "sampler/event_choice.h"
#include "sampler/ibs_event.h"

struct hp_assembly hp_assembly_of(struct hp_run *run, bool live)
{
    run->profile = hp_profile_create();
    return (struct hp_assembly){run, .builder = hp_builder_create(run->profile, live),
                                .lives = {run->profile, .reads_proc = live}};
}

void hp_assembly_describe_event(struct hp_assembly *assembly, const struct perf_event_attr *attr,
                                struct hp_memory_source source)
{
    size_t event = HP_PUSH(assembly->sources, source);
    struct hp_event_totals *totals = &assembly->run->profile->events.items[event];
    if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES)
        hp_map_put(&assembly->switch_events, event, 0, true);
    totals->skids = hp_event_skids(attr);
    totals->is_ibs = source.ibs != HP_IBS_NONE;
    totals->is_cpu_time = hp_event_is_cpu_time(attr) || hp_ibs_measures_time(source.ibs, attr);
}

void hp_assembly_follow_threads(struct hp_assembly *assembly, int64_t since_ns, bool knows_cpus)
{
    assembly->run->utilisation = HP_NEW(struct hp_utilisation);
    assembly->switches = hp_switches_create(assembly->run->utilisation, since_ns, knows_cpus);
}

void hp_assembly_follow_waits(struct hp_assembly *assembly, enum hp_wait_gap gap)
{
    assembly->ledger =
        hp_ledger_create(assembly->run, assembly->builder, assembly->switches, &assembly->start_ns);
    assembly->wait_gap = gap;
}

// Into the table of the event `index`. Returns whether the sample had any.
static bool count_memory(struct hp_assembly *assembly, const struct hp_event *event,
                         const struct hp_memory_source *source, uint32_t index, uint32_t location)
{
    struct hp_memory_counts counts;
    if (!hp_memory_counts_of_sample(source, &event->sample, &counts))
        return false;
    hp_memory_tables *tables = &assembly->run->memory;
    struct hp_memory_table *table = hp_memory_table_of(tables, index);
    if (!table) {
        size_t added = HP_PUSH(
            *tables, {index, source->filtered, .times_misses_only = source->ibs == HP_IBS_OP});
        table = &tables->items[added];
    }
    uint64_t key = hp_pair(event->tid, location),
             row = HP_FIND_OR_PUSH(&assembly->memory_rows, index, key, table->rows,
                                   {.tid = event->tid, .location = location});
    hp_memory_counts_add(&table->rows.items[row].counts, &counts);
    return true;
}

static void add_memory(struct hp_assembly *assembly, const struct hp_event *event,
                       uint32_t location)
{
    uint32_t index = event->sample.event;
    if (index >= assembly->sources.count ||
        !count_memory(assembly, event, &assembly->sources.items[index], index, location))
        return;
    uint64_t address = hp_data_address_of_sample(&assembly->sources.items[index], &event->sample);
    if (address)
        hp_stalls_add_address(hp_builder_stalls(assembly->builder), event, address);
}

void hp_assembly_add_memory_aid(struct hp_assembly *assembly, const struct hp_event *event,
                                const struct hp_memory_source *source)
{
    count_memory(assembly, event, source, 0, hp_builder_locate(assembly->builder, event));
}

// A thread that keeps running is released at the next tick, so a longer gap was spent off the CPU.
static void count_throttling(struct hp_assembly *assembly, const struct hp_event *event)
{
    const uint64_t longest_tick_ns = 10000000, not_throttled = 1;
    struct hp_profile *profile = assembly->run->profile;
    uint64_t since_ns = hp_map_get(&assembly->throttled_since, event->throttle.counter, 0);
    if (event->throttle.ends && since_ns > not_throttled && since_ns < event->time_ns &&
        event->throttle.event < profile->events.count)
        profile->events.items[event->throttle.event].throttled_seconds +=
            HP_MIN(event->time_ns - since_ns, longest_tick_ns) / 1e9;
    hp_map_put(&assembly->throttled_since, event->throttle.counter, 0,
               event->throttle.ends ? not_throttled : HP_MAX(event->time_ns, not_throttled));
}

// An event that comes late counts as of the latest time, so that times only rise.
void hp_assembly_add(struct hp_assembly *assembly, const struct hp_event *event)
{
    if (event->type == HP_EVENT_THROTTLE) {
        count_throttling(assembly, event);
        return;
    }
    if (event->time_ns && event->time_ns < HP_LATEST_TIME_NS) {
        assembly->start_ns = assembly->start_ns ? assembly->start_ns : event->time_ns;
        assembly->last_ns = HP_MAX(assembly->last_ns, event->time_ns);
    }
    int64_t elapsed_ns = assembly->last_ns - HP_MIN(assembly->start_ns, assembly->last_ns);
    uint32_t location = hp_builder_add(assembly->builder, event, elapsed_ns);
    if (event->type == HP_EVENT_SAMPLE)
        add_memory(assembly, event, location);
    if (assembly->credits_tails && event->type == HP_EVENT_SAMPLE && !event->sample.event)
        hp_tails_add_sample(&assembly->tails, event, hp_builder_row(assembly->builder));
    else if (event->type == HP_EVENT_EXIT)
        hp_tails_add_exit(&assembly->tails, event, elapsed_ns, assembly->run->profile);
    if (assembly->switches)
        hp_switches_add(assembly->switches, event);
    if (assembly->ledger)
        hp_ledger_add(assembly->ledger, event,
                      event->type == HP_EVENT_SAMPLE &&
                          hp_map_get(&assembly->switch_events, event->sample.event, 0));
    hp_lives_add(&assembly->lives, event, elapsed_ns);
}

void hp_assembly_finish(struct hp_assembly *assembly, int64_t end_ns, int64_t window_ns)
{
    hp_builder_finish(assembly->builder);
    hp_profile_mark_own(assembly->run->profile);
    if (end_ns)
        hp_moments_coarsen(&assembly->run->profile->moments, HP_FINEST_TICK_NS);
    else
        hp_moments_deinit(&assembly->run->profile->moments);
    if (!assembly->switches)
        return;
    struct hp_utilisation *utilisation = assembly->run->utilisation;
    if (assembly->ledger)
        hp_ledger_find_deadlocks(assembly->ledger, end_ns);
    int64_t blind_ns = hp_switches_finish(assembly->switches, end_ns);
    if (assembly->ledger)
        hp_ledger_finish(assembly->ledger, assembly->wait_gap);
    hp_lives_link(&assembly->lives);
    utilisation->window_ns = window_ns;
    utilisation->recorded_ns = HP_MAX(window_ns - blind_ns, 0);
    hp_utilisation_finish(utilisation, assembly->start_ns, end_ns);
}

void hp_assembly_find_causes(struct hp_assembly *assembly, const struct hp_origin *origin)
{
    hp_find_causes(assembly->run, hp_builder_stalls(assembly->builder), origin);
}

void hp_assembly_deinit(struct hp_assembly *assembly)
{
    hp_builder_destroy(assembly->builder);
    hp_lives_deinit(&assembly->lives);
    hp_tails_deinit(&assembly->tails);
    hp_switches_destroy(assembly->switches);
    hp_ledger_destroy(assembly->ledger);
    hp_map_deinit(&assembly->switch_events);
    hp_map_deinit(&assembly->memory_rows);
    hp_map_deinit(&assembly->throttled_since);
    free(assembly->sources.items);
}
