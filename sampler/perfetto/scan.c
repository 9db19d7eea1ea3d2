#include "sampler/perfetto/scan.h"

// A few bytes on the wire can unpack to a large struct.
enum {
    MOST_UNPACKED_BYTES = 64 << 20
};

static void *allocate(void *context, size_t size)
{
    struct hp_arena *arena = context;
    return arena->used_bytes + size <= MOST_UNPACKED_BYTES ? hp_arena_alloc(arena, size) : NULL;
}

static void keep(void *context, void *pointer)
{
    (void)context;
    (void)pointer;
}

void *hp_scan_unpack(struct hp_scan *scan, const ProtobufCMessageDescriptor *type,
                     struct hp_cursor bytes)
{
    ProtobufCAllocator allocator = {allocate, keep, &scan->unpacked};
    void *message = protobuf_c_message_unpack(type, &allocator, bytes.left, bytes.next);
    scan->malformed += !message;
    return message;
}

uint32_t hp_scan_name_field(struct hp_scan *scan, bool present, ProtobufCBinaryData text)
{
    return present ? hp_scan_name(scan, text.len ? text.data : (const uint8_t *)"", text.len) : 0;
}

void hp_scan_add(struct hp_scan *scan, const struct hp_trace_event *event)
{
    if (event->time_ns < 0) {
        scan->untimed++;
        return;
    }
    scan->latest_ns = HP_MAX(scan->latest_ns, event->time_ns);
    hp_timeline_add(&scan->timeline, event);
}

void hp_scan_deinit(struct hp_scan *scan)
{
    hp_timeline_deinit(&scan->timeline);
    hp_clocks_deinit(&scan->clocks);
    hp_arena_deinit(&scan->unpacked);
    hp_map_deinit(&scan->track_by_uuid);
}
