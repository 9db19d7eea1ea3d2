#include "sampler/perfetto/timeline.h"

#include "base/cursor.h"

// An event is a byte with its kind and count of words, those words, and then, unless it ends its
// run, the time until the next event.
enum {
    COUNT_BITS = 3,
    LARGEST_EVENT_BYTES = 10 + 1 + 5 * HP_TRACE_EVENT_WORDS
};

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = value | 0x80;
    *out++ = value;
    return out;
}

void hp_timeline_add(struct hp_timeline *timeline, const struct hp_trace_event *event)
{
    HP_RESERVE(timeline->bytes, timeline->bytes.count + LARGEST_EVENT_BYTES);
    uint8_t *out = timeline->bytes.items + timeline->bytes.count;
    hp_merge *runs = &timeline->runs;
    if (runs->count && runs->items[runs->count - 1].source == event->source &&
        event->time_ns >= timeline->last_ns)
        out = put_varint(out, event->time_ns - timeline->last_ns);
    else
        HP_PUSH(*runs, {event->time_ns, event->source, .position = timeline->bytes.count});
    timeline->last_ns = event->time_ns;

    unsigned count = HP_TRACE_EVENT_WORDS;
    while (count && !event->words[count - 1])
        count--;
    *out++ = event->kind << COUNT_BITS | count;
    for (unsigned i = 0; i < count; i++)
        out = put_varint(out, event->words[i]);
    runs->items[runs->count - 1].end = timeline->bytes.count = out - timeline->bytes.items;
}

void hp_timeline_sort(struct hp_timeline *timeline)
{
    hp_merge_begin(&timeline->runs);
}

bool hp_timeline_take(struct hp_timeline *timeline, struct hp_trace_event *out)
{
    if (!timeline->runs.count)
        return false;
    struct hp_merge_head *run = timeline->runs.items;
    struct hp_cursor rest =
        hp_cursor_over(timeline->bytes.items + run->position, run->end - run->position);
    uint8_t header = hp_take_u8(&rest);
    *out = (struct hp_trace_event){run->time_ns, run->source, .kind = header >> COUNT_BITS};
    for (unsigned i = 0; i < header % (1U << COUNT_BITS); i++)
        out->words[i] = hp_take_varint(&rest);
    run->time_ns += hp_take_varint(&rest);
    run->position = run->end - rest.left;
    hp_merge_settle(&timeline->runs);
    return true;
}

void hp_timeline_deinit(struct hp_timeline *timeline)
{
    free(timeline->bytes.items);
    free(timeline->runs.items);
}
