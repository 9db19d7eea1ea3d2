#include "measure/import/perf.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "measure/import/perf_account.h"
#include "profile/memory.h"
#include "sampler/ibs_event.h"
#include "sampler/machine.h"
#include "symbolize/builder.h"

enum {
    PROGRESS_PERIOD_MS = 250
};

struct import {
    const struct hp_call *call;
    struct hp_perf_header header;
    struct hp_run *run;
    struct hp_builder *builder;
    struct hp_memory_tally *memory;
    HP_VEC(struct hp_memory_source) sources; // by event
    struct hp_perf_span span;
    uint64_t samples;
    int64_t shown_ns;
};

static void import_deinit(struct import *import)
{
    hp_memory_tally_destroy(import->memory);
    free(import->sources.items);
    hp_builder_destroy(import->builder);
    hp_run_destroy(import->run);
    hp_perf_header_deinit(&import->header);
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

// Asked at each event's first sample, when a pipe has told which PMUs there are.
static const struct hp_memory_source *source_of(struct import *import, uint32_t event)
{
    for (size_t i = import->sources.count; i <= event; i++)
        HP_PUSH(import->sources,
                memory_source(&import->header, &import->header.events.items[i].attr));
    return &import->sources.items[event];
}

static void consume(void *context, const struct hp_event *event)
{
    struct import *import = context;
    add_new_events(import);
    uint32_t location = hp_builder_add(import->builder, event);
    if (event->time_ns && event->time_ns != UINT64_MAX) {
        import->span.first_ns = HP_MIN(import->span.first_ns, event->time_ns);
        import->span.last_ns = HP_MAX(import->span.last_ns, event->time_ns);
    }
    if (event->type == HP_EVENT_SAMPLE) {
        import->samples++;
        hp_memory_tally_add(import->memory, source_of(import, event->sample.event), event,
                            location);
    }
}

static void pause_builder(void *context)
{
    struct import *import = context;
    hp_builder_pause(import->builder);
    if (hp_now_ns() - import->shown_ns < PROGRESS_PERIOD_MS * HP_NS_PER_MS)
        return;
    import->shown_ns = hp_now_ns();
    hp_call_progress(import->call, import->samples, 0, "%" PRIu64 " samples", import->samples);
}

// A stable partition. Returns the new index of each event.
static uint32_t *put_sampled_events_first(struct hp_profile *profile)
{
    size_t count = profile->events.count;
    HP_AUTO_FREE bool *sampled = hp_alloc(count, sizeof(*sampled));
    HP_EACH (sample, profile->samples)
        sampled[sample->event] = true;
    HP_AUTO_FREE struct hp_event_totals *old =
        hp_memdup(profile->events.items, count * sizeof(*old));
    uint32_t *places = hp_alloc(count, sizeof(*places)), next = 0;
    for (int wanted = 1; wanted >= 0; wanted--) {
        for (size_t i = 0; i < count; i++) {
            if (sampled[i] == wanted) {
                places[i] = next;
                profile->events.items[next++] = old[i];
            }
        }
    }
    HP_EACH (sample, profile->samples)
        sample->event = places[sample->event];
    return places;
}

static struct hp_error *read_recording(const struct hp_call *call,
                                       const struct hp_import_source *source, struct hp_run **out)
{
    HP_SCOPED(import_deinit)
    struct import import = {
        .call = call,
        .header.origin.ended_ns = source->mtime_ns,
        .run = hp_run_create("import", source->name, hp_basename(source->name)),
        .memory = hp_memory_tally_create(),
        .span.first_ns = UINT64_MAX,
        .shown_ns = hp_now_ns(),
    };
    hp_raise_file_limit(); // every mapped file is held open
    import.run->profile = hp_profile_create();
    import.builder = hp_builder_create(import.run->profile, false);
    hp_builder_set_origin(import.builder, &import.header.origin);

    struct hp_perf_flaws flaws;
    struct hp_event_sink sink = {.consume = consume, .pause = pause_builder, .context = &import};
    struct hp_error *error =
        hp_perf_data_read(hp_cursor_over(source->bytes, source->size), source->parts,
                          source->part_count, sink, &import.header, &flaws);
    hp_call_progress_end(call);
    HP_TRY(error);
    add_new_events(&import);
    hp_builder_finish(import.builder);

    hp_perf_account(&import.header, &flaws, import.span, import.run);
    HP_AUTO_FREE uint32_t *places = put_sampled_events_first(import.run->profile);
    hp_memory_tally_finish(import.memory, places, import.run);
    *out = HP_MOVE(import.run);
    return NULL;
}

static bool recognises(const struct hp_import_source *source)
{
    return hp_perf_data_recognises(source->bytes, source->size);
}

const struct hp_importer hp_perf_importer = {
    .format = "perf.data",
    .recognises = recognises,
    .read = read_recording,
};
HP_REGISTER(hp_importer, hp_perf_importer)
