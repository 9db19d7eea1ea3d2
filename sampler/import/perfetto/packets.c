#include "sampler/import/perfetto/packets.h"

#include "base/vec.h"
#include "sampler/import/perfetto/wire.h"

enum {
    PACKET_FIELD = 1,
    LONGEST_HEADER_BYTES = 20, // a tag and a length
    STEP_BYTES = 64 << 10,
};

struct hp_packet_stream {
    struct hp_packet_sink sink;
    struct hp_unpacker *unpacker; // NULL if it is plain
    bool has_packets;
    HP_VEC(uint8_t) pending; // starts with a packet's header
};

struct hp_error *hp_packet_stream_create(enum hp_packing packing, struct hp_packet_sink sink,
                                         struct hp_packet_stream **out)
{
    HP_AUTO(hp_packet_stream) struct hp_packet_stream *stream = HP_NEW(struct hp_packet_stream);
    stream->sink = sink;
    HP_TRY(packing == HP_PLAIN ? NULL : hp_unpacker_create(packing, &stream->unpacker));
    *out = HP_MOVE(stream);
    return NULL;
}

void hp_packet_stream_destroy(struct hp_packet_stream *stream)
{
    if (!stream)
        return;
    hp_unpacker_destroy(stream->unpacker);
    free(stream->pending.items);
    free(stream);
}

// A trace starts with a packet; after that, fields of a later format may lie between them.
static bool is_welcome(const struct hp_packet_stream *stream, uint64_t number)
{
    return number == PACKET_FIELD || (number && stream->has_packets);
}

// Bytes that are not a whole field must be able to become one.
static struct hp_error *check_partial_field(const struct hp_packet_stream *stream,
                                            struct hp_cursor rest)
{
    bool header_may_be_cut = rest.left < LONGEST_HEADER_BYTES;
    uint64_t tag = hp_take_varint(&rest), size = hp_take_varint(&rest);
    if (rest.overrun || (tag & 7) != HP_WIRE_BYTES || !is_welcome(stream, tag >> 3))
        return header_may_be_cut ? NULL
                                 : hp_error_create(HP_ERROR_CORRUPT, "no packet starts here");
    if (size > (uint64_t)HP_LARGEST_PACKET_MIB << 20)
        return hp_error_create(HP_ERROR_UNSUPPORTED, "a packet is larger than the limit of %d MiB",
                               HP_LARGEST_PACKET_MIB);
    return NULL;
}

static struct hp_error *deliver_whole_packets(struct hp_packet_stream *stream)
{
    struct hp_cursor rest = hp_cursor_over(stream->pending.items, stream->pending.count);
    struct hp_field field;
    for (struct hp_cursor next = rest; hp_take_field(&next, &field); rest = next) {
        if (!is_welcome(stream, field.number))
            return hp_error_create(HP_ERROR_CORRUPT, "no packet starts here");
        if (field.number != PACKET_FIELD || !field.bytes.next)
            continue;
        stream->has_packets = true;
        HP_TRY(stream->sink.receive(stream->sink.context, field.bytes));
    }
    HP_TRY(check_partial_field(stream, rest));
    if (rest.next && rest.left < stream->pending.count)
        memmove(stream->pending.items, rest.next, rest.left);
    stream->pending.count = rest.left;
    return NULL;
}

struct hp_error *hp_packet_stream_feed(struct hp_packet_stream *stream, const uint8_t *bytes,
                                       size_t size)
{
    struct hp_cursor input = hp_cursor_over(bytes, size);
    for (size_t made = 0; input.left || (stream->unpacker && made == STEP_BYTES);) {
        HP_RESERVE(stream->pending, stream->pending.count + STEP_BYTES);
        uint8_t *end = stream->pending.items + stream->pending.count;
        made = stream->unpacker ? STEP_BYTES : HP_MIN(input.left, STEP_BYTES);
        if (stream->unpacker) {
            HP_TRY(hp_unpacker_step(stream->unpacker, &input, end, &made));
            if (__builtin_sub_overflow(*stream->sink.allowance_bytes, made,
                                       stream->sink.allowance_bytes))
                return hp_expansion_error(HP_MOST_EXPANSION);
        } else {
            memcpy(end, input.next, made);
            hp_take(&input, made);
        }
        stream->pending.count += made;
        HP_TRY(deliver_whole_packets(stream));
    }
    return NULL;
}

bool hp_packet_stream_is_cut(const struct hp_packet_stream *stream)
{
    return stream->pending.count || (stream->unpacker && hp_unpacker_is_cut(stream->unpacker));
}
