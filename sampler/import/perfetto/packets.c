#include "sampler/import/perfetto/packets.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/vec.h"
#include "sampler/import/perfetto/wire.h"

enum {
    PACKET_FIELD = 1,
    LONGEST_HEADER_BYTES = 20, // a tag and a length
    STEP_BYTES = 64 << 10,
    DETECT_GZIP_OR_ZLIB = 32,
};

struct hp_packet_stream {
    enum hp_compression compression;
    struct hp_packet_sink sink;
    z_stream inflater;
    ZSTD_DCtx *zstd;
    bool in_frame, has_packets;
    HP_VEC(uint8_t) pending; // starts with a packet's header
};

enum hp_compression hp_compression_of(const uint8_t *bytes, size_t size)
{
    struct hp_cursor start = hp_cursor_over(bytes, size);
    uint32_t magic = hp_take_uint(&start, HP_MIN(size, 4));
    if ((magic & 0xffff) == 0x8b1f)
        return HP_DEFLATE;
    return magic == ZSTD_MAGICNUMBER ? HP_ZSTD : HP_UNCOMPRESSED;
}

struct hp_error *hp_packet_stream_create(enum hp_compression compression,
                                         struct hp_packet_sink sink, struct hp_packet_stream **out)
{
    HP_AUTO(hp_packet_stream) struct hp_packet_stream *stream = HP_NEW(struct hp_packet_stream);
    stream->compression = compression;
    stream->sink = sink;
    if (compression == HP_ZSTD) {
        stream->zstd = hp_allocated(ZSTD_createDCtx());
    } else if (compression == HP_DEFLATE &&
               inflateInit2(&stream->inflater, MAX_WBITS + DETECT_GZIP_OR_ZLIB) != Z_OK) {
        return hp_error_create(HP_ERROR_FAILED, "cannot set up zlib");
    }
    *out = HP_MOVE(stream);
    return NULL;
}

void hp_packet_stream_destroy(struct hp_packet_stream *stream)
{
    if (!stream)
        return;
    ZSTD_freeDCtx(stream->zstd);
    inflateEnd(&stream->inflater);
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

// Each of these takes from `input`, writes at most STEP_BYTES, and returns how many or -1.
static long inflate_step(struct hp_packet_stream *stream, struct hp_cursor *input, uint8_t *output)
{
    z_stream *inflater = &stream->inflater;
    inflater->next_in = input->next;
    inflater->avail_in = HP_MIN(input->left, STEP_BYTES);
    inflater->next_out = output;
    inflater->avail_out = STEP_BYTES;
    int status = inflate(inflater, Z_NO_FLUSH);
    hp_take(input, inflater->next_in - input->next);
    if (status == Z_OK || status == Z_STREAM_END)
        stream->in_frame = status == Z_OK;
    else if (status != Z_BUF_ERROR)
        return -1;
    if (status == Z_STREAM_END)
        inflateReset(inflater); // gzip files may be joined
    return STEP_BYTES - inflater->avail_out;
}

static long zstd_step(struct hp_packet_stream *stream, struct hp_cursor *input, uint8_t *output)
{
    ZSTD_inBuffer from = {input->next, input->left, 0};
    ZSTD_outBuffer to = {output, STEP_BYTES, 0};
    size_t status = ZSTD_decompressStream(stream->zstd, &to, &from);
    hp_take(input, from.pos);
    if (from.pos || to.pos)
        stream->in_frame = status;
    return ZSTD_isError(status) ? -1 : (long)to.pos;
}

static long copy_step(struct hp_packet_stream *stream, struct hp_cursor *input, uint8_t *output)
{
    (void)stream;
    size_t size = HP_MIN(input->left, STEP_BYTES);
    memcpy(output, input->next, size);
    hp_take(input, size);
    return size;
}

struct hp_error *hp_packet_stream_feed(struct hp_packet_stream *stream, const uint8_t *bytes,
                                       size_t size)
{
    static __typeof__(copy_step) *const steps[] = {
        [HP_UNCOMPRESSED] = copy_step, [HP_DEFLATE] = inflate_step, [HP_ZSTD] = zstd_step};
    struct hp_cursor input = hp_cursor_over(bytes, size);
    for (long made = 0; input.left || made == STEP_BYTES;) {
        HP_RESERVE(stream->pending, stream->pending.count + STEP_BYTES);
        made = steps[stream->compression](stream, &input,
                                          stream->pending.items + stream->pending.count);
        if (made < 0)
            return hp_error_create(HP_ERROR_CORRUPT, "the compressed data is damaged");
        if (stream->compression != HP_UNCOMPRESSED &&
            __builtin_sub_overflow(*stream->sink.allowance_bytes, made,
                                   stream->sink.allowance_bytes))
            return hp_error_hint(
                hp_error_create(HP_ERROR_UNSUPPORTED,
                                "the compressed data expands past the limit of %d MiB plus %d "
                                "times its size",
                                HP_FREE_EXPANSION_MIB, HP_MOST_EXPANSION),
                "if the trace is genuine, decompress it first");
        stream->pending.count += made;
        HP_TRY(deliver_whole_packets(stream));
    }
    return NULL;
}

bool hp_packet_stream_is_cut(const struct hp_packet_stream *stream)
{
    return stream->pending.count || stream->in_frame;
}
