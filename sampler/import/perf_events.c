#include "sampler/import/perf_events.h"

#include "sampler/decode.h"

enum {
    MISC_DROPPED_BY_FILTER = 1 << 15, // of LOST_SAMPLES, from Linux 6.4
};

struct record {
    struct perf_event_header header;
    const uint8_t *bytes;
    size_t size;
    struct hp_perf_event *source; // NULL for a sample of no known event
    struct hp_event event;
};

static uint64_t word_at(const struct record *record, size_t offset)
{
    struct hp_cursor cursor = hp_cursor_over(record->bytes, record->size);
    hp_take(&cursor, offset);
    return hp_take_u64(&cursor);
}

// perf makes all events agree on where the id is. Returns 0 if the record has none.
static uint64_t id_of(const struct perf_event_attr *attr, const struct record *record)
{
    uint64_t fields = attr->sample_type;
    bool is_sample = record->header.type == PERF_RECORD_SAMPLE;
    if (!(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) ||
        !(is_sample || attr->sample_id_all))
        return 0;
    uint64_t between = fields & PERF_SAMPLE_IDENTIFIER ? 0
                       : is_sample
                           ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
                           : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    size_t distance = sizeof(uint64_t) * (1 + __builtin_popcountll(fields & between));
    return word_at(record, is_sample ? distance : record->size - distance);
}

static struct hp_error *identify(const struct hp_perf_header *header, const void *bytes,
                                 size_t size, struct record *record)
{
    if (!header->events.count)
        return hp_error_create(HP_ERROR_CORRUPT, "it has records, but describes no event");
    record->bytes = bytes;
    record->size = size;
    memcpy(&record->header, bytes, sizeof(record->header));
    // Records that perf made up have id 0, and the layout of the first event.
    uint64_t id = header->events.count > 1 ? id_of(&header->events.items[0].attr, record) : 0;
    record->source = id ? hp_perf_header_event(header, id) : header->events.items;
    if (!record->source && record->header.type != PERF_RECORD_SAMPLE)
        record->source = header->events.items;
    return NULL;
}

static struct hp_error *decode(struct record *record)
{
    if (hp_record_decode(&record->source->attr, record->bytes, record->size, &record->event))
        return NULL;
    return hp_error_create(HP_ERROR_CORRUPT,
                           "a record of type %u is corrupt: its %zu bytes "
                           "do not hold its fields",
                           record->header.type, record->size);
}

struct hp_error *hp_perf_events_time(struct hp_perf_events *self, const void *bytes, size_t size,
                                     uint64_t *time_ns)
{
    struct record record = {0};
    HP_TRY(identify(self->header, bytes, size, &record));
    *time_ns = 0;
    const struct perf_event_attr *attr = record.source ? &record.source->attr : NULL;
    if (!attr || !attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME))
        return NULL;
    if (record.header.type == PERF_RECORD_SAMPLE) {
        uint64_t before = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
        *time_ns = word_at(&record, sizeof(uint64_t) *
                                        (1 + __builtin_popcountll(attr->sample_type & before)));
    } else {
        HP_TRY(decode(&record));
        *time_ns = record.event.time_ns;
    }
    *time_ns = *time_ns == UINT64_MAX ? 0 : *time_ns;
    return NULL;
}

static void emit_sample(const struct hp_perf_events *self, const struct hp_perf_event *source,
                        struct hp_event *event)
{
    event->sample.event = source - self->header->events.items;
    self->sink.consume(self->sink.context, event);
}

// With `:S`, one sample reads a group of counters, and stands for each one's growth since the last.
static void emit_counter_samples(struct hp_perf_events *self, struct record *record)
{
    const struct perf_event_attr *attr = &record->source->attr;
    struct hp_event *event = &record->event;
    struct hp_cursor values = hp_cursor_over(event->sample.counters, event->sample.counters_size);
    bool is_group = attr->read_format & PERF_FORMAT_GROUP;
    size_t times = __builtin_popcountll(
        attr->read_format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    hp_take_array(&values, is_group ? 1 + times : 0, sizeof(uint64_t));
    while (values.left) {
        uint64_t count = hp_take_u64(&values);
        hp_take_array(&values, is_group ? 0 : times, sizeof(uint64_t));
        uint64_t id = hp_take_u64(&values), thread = attr->inherit ? event->tid : 0;
        hp_take_array(&values, attr->read_format & PERF_FORMAT_LOST ? 1 : 0, sizeof(uint64_t));

        const struct hp_perf_event *member = hp_perf_header_event(self->header, id);
        uint64_t last = hp_map_get(&self->last_count, id, thread);
        last -= last != 0;
        if (!member || count <= last || count == UINT64_MAX)
            continue;
        hp_map_put(&self->last_count, id, thread, count + 1);
        event->sample.period = count - last;
        emit_sample(self, member, event);
    }
}

static void deliver_sample(struct hp_perf_events *self, struct record *record)
{
    const struct perf_event_attr *attr = &record->source->attr;
    struct hp_sample_event *sample = &record->event.sample;
    if (sample->user.known && !hp_perf_header_is_x86(self->header))
        sample->user.known = sample->stack_size = 0;
    if (attr->sample_type & PERF_SAMPLE_READ && attr->read_format & PERF_FORMAT_ID)
        emit_counter_samples(self, record);
    else
        emit_sample(self, record->source, &record->event);
}

static void count_loss(const struct record *record)
{
    uint64_t count = record->event.lost.count;
    if (record->header.type == PERF_RECORD_LOST)
        record->source->lost_in_ring += count;
    else if (record->header.misc & MISC_DROPPED_BY_FILTER)
        return;
    else if (record->event.time_ns)
        record->source->lost_in_hardware += count;
    else
        record->source->lost_by_count += count;
}

// perf announces each thread that was already running with a fork, and then lists its mappings.
// It has nothing of its parent's by now.
static bool is_made_up_fork(const struct record *record)
{
    const struct perf_event_attr *attr = &record->source->attr;
    bool has_time = attr->sample_id_all && attr->sample_type & PERF_SAMPLE_TIME;
    return record->event.type == HP_EVENT_FORK &&
           (record->header.misc & PERF_RECORD_MISC_FORK_EXEC ||
            (has_time && !record->event.time_ns));
}

struct hp_error *hp_perf_events_deliver(struct hp_perf_events *self, const void *bytes, size_t size)
{
    struct record record = {0};
    HP_TRY(identify(self->header, bytes, size, &record));
    if (!record.source) {
        self->orphans++;
        return NULL;
    }
    HP_TRY(decode(&record));
    struct hp_event *event = &record.event;
    if (event->type == HP_EVENT_SAMPLE) {
        deliver_sample(self, &record);
    } else if (event->type == HP_EVENT_LOST) {
        count_loss(&record);
    } else if (event->type == HP_EVENT_THROTTLE) {
        event->throttle.event = record.source - self->header->events.items;
        self->sink.consume(self->sink.context, event);
    } else if (event->type == HP_EVENT_MAP) {
        hp_perf_header_identify(self->header, &event->map);
        if (!hp_record_is_from_guest(record.header.misc))
            self->sink.consume(self->sink.context, event);
    } else if (event->type != HP_EVENT_OTHER && !is_made_up_fork(&record)) {
        self->sink.consume(self->sink.context, event);
    }
    return NULL;
}

void hp_perf_events_deinit(struct hp_perf_events *self)
{
    hp_map_deinit(&self->last_count);
}
