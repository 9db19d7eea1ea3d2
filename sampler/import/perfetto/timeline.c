#include "sampler/import/perfetto/timeline.h"

#include <string.h>

// An event is a 16-bit header, the time since the event before it, and its words. The header holds
// the kind, and then a code for the size of each number. Numbers are copied whole and overlap, so
// that no branch depends on them.
enum {
    KIND_BITS = 4,
    CODE_BITS = 2,
    HEADER_BYTES = 2,
    // With room for the last copy, and for a look at a next event that is not there.
    LARGEST_EVENT_BYTES = 2 * (HEADER_BYTES + 8) + 4 * HP_TRACE_EVENT_WORDS
};

_Static_assert(HP_TRACE_KIND_COUNT <= 1 << KIND_BITS, "the header has no room for this kind");

static const uint8_t time_bytes[] = {2, 3, 4, 8}, word_bytes[] = {0, 1, 2, 4};

static unsigned code_at(uint16_t header, unsigned index)
{
    return header >> (KIND_BITS + index * CODE_BITS) & ((1U << CODE_BITS) - 1);
}

void hp_timeline_add(struct hp_timeline *timeline, const struct hp_trace_event *event)
{
    HP_RESERVE(timeline->bytes, timeline->bytes.count + LARGEST_EVENT_BYTES);
    hp_merge *runs = &timeline->runs;
    if (!runs->count || runs->items[runs->count - 1].source != event->source ||
        event->time_ns < timeline->last_ns) {
        HP_PUSH(*runs, {event->time_ns, event->source, .position = timeline->bytes.count});
        timeline->last_ns = event->time_ns;
    }
    uint64_t gap_ns = event->time_ns - timeline->last_ns;
    timeline->last_ns = event->time_ns;

    uint8_t *start = timeline->bytes.items + timeline->bytes.count, *out = start + HEADER_BYTES;
    unsigned code = (gap_ns >> 16 > 0) + (gap_ns >> 24 > 0) + (gap_ns >> 32 > 0);
    uint16_t header = event->kind | code << KIND_BITS;
    memcpy(out, &gap_ns, sizeof(gap_ns));
    out += time_bytes[code];
#pragma GCC unroll 5
    for (unsigned i = 0; i < HP_TRACE_EVENT_WORDS; i++) {
        uint32_t word = event->words[i];
        code = (word > 0) + (word >> 8 > 0) + (word >> 16 > 0);
        header |= code << (KIND_BITS + (i + 1) * CODE_BITS);
        memcpy(out, &word, sizeof(word));
        out += word_bytes[code];
    }
    memcpy(start, &header, sizeof(header));
    runs->items[runs->count - 1].end = timeline->bytes.count = out - timeline->bytes.items;
}

void hp_timeline_sort(struct hp_timeline *timeline)
{
    hp_merge_begin(&timeline->runs);
    timeline->is_sorted = true;
}

static uint64_t number_at(const uint8_t *bytes, unsigned size)
{
    uint64_t number;
    memcpy(&number, bytes, sizeof(number));
    return number & ((1ULL << 4 * size << 4 * size) - 1);
}

bool hp_timeline_take(struct hp_timeline *timeline, struct hp_trace_event *out)
{
    hp_merge *runs = &timeline->runs;
    if (!runs->count)
        return false;
    struct hp_merge_head *run = &runs->items[timeline->is_sorted ? 0 : runs->count - 1];
    const uint8_t *next = timeline->bytes.items + run->position;
    uint16_t header = number_at(next, HEADER_BYTES);
    next += HEADER_BYTES + time_bytes[code_at(header, 0)];
    out->time_ns = run->time_ns;
    out->source = run->source;
    out->kind = header % (1U << KIND_BITS);
#pragma GCC unroll 5
    for (unsigned i = 0; i < HP_TRACE_EVENT_WORDS; i++) {
        unsigned size = word_bytes[code_at(header, i + 1)];
        out->words[i] = number_at(next, size);
        next += size;
    }

    size_t position = next - timeline->bytes.items;
    int64_t time_ns = run->time_ns;
    if (position < run->end)
        time_ns += number_at(next + HEADER_BYTES, time_bytes[code_at(*next, 0)]);
    if (timeline->is_sorted) {
        hp_merge_advance(runs, position, time_ns);
    } else {
        run->position = position;
        run->time_ns = time_ns;
        runs->count -= position == run->end;
    }
    return true;
}

void hp_timeline_deinit(struct hp_timeline *timeline)
{
    free(timeline->bytes.items);
    free(timeline->runs.items);
}
