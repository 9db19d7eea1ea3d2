#include "measure/import/perf.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "measure/assembly.h"
#include "sampler/ibs_event.h"
#include "sampler/import/sched_switch.h"
#include "sampler/machine.h"

enum {
    PROGRESS_PERIOD_MS = 250
};

struct import {
    const struct hp_progress *progress;
    struct hp_perf_header header;
    struct hp_run *run;
    struct hp_assembly assembly;

    HP_VEC(struct hp_event) preamble; // the threads that were there before, without a time
    struct hp_string_table names;

    bool decodes_switches; // from samples of a tracepoint

    uint64_t samples;
    int64_t shown_ns;
};

static void import_deinit(struct import *import)
{
    hp_assembly_deinit(&import->assembly);
    hp_run_destroy(import->run);
    hp_perf_header_deinit(&import->header);
    free(import->preamble.items);
    hp_string_table_deinit(&import->names);
}

// In a pipe, events are described as they come, and named later still.
static void add_new_events(struct import *import)
{
    while (import->run->profile->events.count < import->header.events.count)
        hp_profile_add_event(import->run->profile, "");
}

static struct hp_memory_source memory_source(const struct hp_perf_header *header,
                                             const struct perf_event_attr *attr)
{
    bool is_core = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW;
    if (is_core && header->ibs_op_type) // Linux hands AMD's precise events to IBS
        return (struct hp_memory_source){attr->precise_ip ? HP_IBS_OP : HP_IBS_NONE,
                                         hp_ibs_has_errata(header->cpu_id), false};
    enum hp_ibs_unit unit = is_core                                ? HP_IBS_NONE
                            : attr->type == header->ibs_op_type    ? HP_IBS_OP
                            : attr->type == header->ibs_fetch_type ? HP_IBS_FETCH
                                                                   : HP_IBS_NONE;
    // On Intel, config1 of a load event is the least latency that is sampled.
    return (struct hp_memory_source){unit, hp_ibs_has_errata(header->cpu_id),
                                     unit ? hp_ibs_is_filtered(unit, attr) : attr->config1 != 0};
}

static bool is_sched_switch(const struct hp_perf_event *event)
{
    return event->name && hp_starts_with(event->name, "sched:sched_switch");
}

// A task's own tracepoint shows when it leaves a CPU, but not when it comes back.
static bool watches_whole_cpus(const struct hp_perf_header *header)
{
    HP_AUTO_FREE char *words = hp_strdup(header->command_line ? header->command_line : "");
    for (char *rest = words, *word; (word = strsep(&rest, " ")) && !hp_equal(word, "--");) {
        bool is_bundle = *word == '-' && !word[1 + strspn(word + 1, "adgq")];
        if (hp_equal(word, "sched") || hp_ends_with(word, "all-cpus") ||
            (is_bundle && strchr(word, 'a')))
            return true;
    }
    return false;
}

// The event that tells of context switches, or NULL.
static const struct perf_event_attr *scheduling_attr(struct import *import)
{
    HP_EACH (described, import->header.events)
        if (described->attr.context_switch)
            return &described->attr;
    HP_EACH (described, import->header.events)
        if ((import->decodes_switches =
                 is_sched_switch(described) && watches_whole_cpus(&import->header)))
            return &described->attr;
    return NULL;
}

// Threads count from the first timed event, so those that perf lists before it are kept till then.
static void follow_threads(struct import *import, const struct hp_event *event)
{
    const struct perf_event_attr *attr = scheduling_attr(import);
    if (attr && event->time_ns) {
        hp_assembly_follow_threads(&import->assembly, HP_MIN(event->time_ns, HP_LATEST_TIME_NS - 1),
                                   attr->sample_type & PERF_SAMPLE_CPU);
        hp_assembly_follow_waits(&import->assembly, HP_WAIT_NOT_RECORDED);
        HP_EACH (earlier, import->preamble)
            hp_switches_add(import->assembly.switches, earlier);
    } else if (attr && event->type == HP_EVENT_NAME) {
        struct hp_event copy = *event;
        copy.name.text = hp_intern(&import->names, event->name.text);
        copy.name.is_exec = false;
        HP_PUSH(import->preamble, copy);
    }
}

static void consume(void *context, const struct hp_event *event)
{
    struct import *import = context;
    struct hp_assembly *assembly = &import->assembly;
    add_new_events(import);
    if (!assembly->start_ns && !import->run->utilisation)
        follow_threads(import, event);
    if (event->type == HP_EVENT_SAMPLE) {
        import->samples++;
        // Asked at each event's first sample, when a pipe has told which PMUs there are.
        for (size_t i = assembly->sources.count; i <= event->sample.event; i++) {
            const struct perf_event_attr *attr = &import->header.events.items[i].attr;
            hp_assembly_describe_event(assembly, attr, memory_source(&import->header, attr));
            if (is_sched_switch(&import->header.events.items[i]))
                hp_map_put(&assembly->switch_events, i, 0, true);
        }
    }
    hp_assembly_add(assembly, event);
    struct hp_event switches[2];
    if (import->decodes_switches && event->type == HP_EVENT_SAMPLE &&
        is_sched_switch(&import->header.events.items[event->sample.event]) &&
        hp_sched_switch_decode(event, switches)) {
        hp_assembly_add(assembly, &switches[0]);
        hp_assembly_add(assembly, &switches[1]);
    }
}

static void expect(void *context, struct hp_event *const *events, size_t count)
{
    hp_builder_expect(((struct import *)context)->assembly.builder, events, count);
}

static void pause_builder(void *context)
{
    struct import *import = context;
    hp_builder_pause(import->assembly.builder);
    if (hp_now_ns() - import->shown_ns < PROGRESS_PERIOD_MS * HP_NS_PER_MS)
        return;
    import->shown_ns = hp_now_ns();
    hp_progress_report(import->progress, import->samples, 0, "%" PRIu64 " samples",
                       import->samples);
}

// A stable partition.
static void put_sampled_events_first(struct hp_run *run)
{
    struct hp_profile *profile = run->profile;
    size_t count = profile->events.count;
    HP_AUTO_FREE bool *sampled = hp_alloc(count, sizeof(*sampled));
    HP_EACH (sample, profile->samples)
        sampled[sample->event] = true;
    HP_AUTO_FREE struct hp_event_totals *old =
        hp_memdup(profile->events.items, count * sizeof(*old));
    HP_AUTO_FREE uint32_t *places = hp_alloc(count, sizeof(*places));
    for (int wanted = 1, next = 0; wanted >= 0; wanted--) {
        for (size_t i = 0; i < count; i++) {
            if (sampled[i] == wanted) {
                places[i] = next;
                profile->events.items[next++] = old[i];
            }
        }
    }
    HP_EACH (sample, profile->samples)
        sample->event = places[sample->event];
    HP_EACH (table, run->memory)
        table->event = places[table->event];
}

struct hp_error *hp_perf_import(const struct hp_import_source *source,
                                const struct hp_progress *progress, struct hp_run **out)
{
    HP_SCOPED(import_deinit)
    struct import import = {
        .progress = progress,
        .header.origin.ended_ns = source->mtime_ns,
        .run = hp_run_create("import", source->name, hp_basename(source->name)),
        .shown_ns = hp_now_ns(),
    };
    hp_raise_file_limit(); // files are open while they are mapped
    struct hp_assembly *assembly = &import.assembly;
    *assembly = hp_assembly_of(import.run, false);
    hp_builder_set_origin(assembly->builder, &import.header.origin);

    struct hp_perf_flaws flaws;
    struct hp_event_sink sink = {
        .consume = consume, .pause = pause_builder, .context = &import, .expect = expect};
    struct hp_error *error =
        hp_perf_data_read(hp_cursor_over(source->bytes, source->size), source->parts,
                          source->part_count, sink, &import.header, &flaws);
    hp_progress_end(progress);
    HP_TRY(error);
    add_new_events(&import);
    int64_t length_ns = assembly->last_ns - assembly->start_ns;
    hp_assembly_finish(assembly, assembly->last_ns, length_ns);
    import.run->wall_seconds = assembly->last_ns ? length_ns / 1e9 : NAN;
    hp_perf_account(&import.header, &flaws, import.run);
    hp_assembly_find_causes(assembly, &import.header.origin);
    put_sampled_events_first(import.run);
    *out = HP_MOVE(import.run);
    return NULL;
}
