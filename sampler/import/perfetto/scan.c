#include "sampler/import/perfetto/scan.h"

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

static uint32_t intern(struct hp_scan *scan, const uint8_t *text, size_t size)
{
    return hp_string_id(hp_intern_bytes(scan->names, (const char *)text, size)) + 1;
}

uint32_t hp_scan_name(struct hp_scan *scan, const uint8_t *text, size_t size)
{
    uint64_t head, tail;
    if (size < sizeof(head) || size > sizeof(head) + sizeof(tail))
        return text ? intern(scan, text, size) : 0;
    memcpy(&head, text, sizeof(head));
    memcpy(&tail, text + size - sizeof(tail), sizeof(tail));
    uint64_t found = hp_map_get(&scan->short_names, head, tail);
    if (found >> 32 != size)
        hp_map_put(&scan->short_names, head, tail, found = hp_pair(size, intern(scan, text, size)));
    return found;
}

uint32_t hp_scan_name_field(struct hp_scan *scan, bool present, ProtobufCBinaryData text)
{
    return present ? hp_scan_name(scan, text.len ? text.data : (const uint8_t *)"", text.len) : 0;
}

void hp_scan_deinit(struct hp_scan *scan)
{
    hp_map_deinit(&scan->short_names);
    hp_timeline_deinit(&scan->timeline);
    hp_timeline_deinit(&scan->marks);
    hp_clocks_deinit(&scan->clocks);
    hp_arena_deinit(&scan->unpacked);
    hp_map_deinit(&scan->track_by_uuid);
}
