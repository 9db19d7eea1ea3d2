#include "sampler/import/perfetto/reader.h"

#include <inttypes.h>

#include "sampler/import/perfetto/packets.h"
#include "sampler/import/perfetto/replay.h"

enum packet_field {
    PACKET_FTRACE_EVENTS = 1,
    PACKET_CLOCK_SNAPSHOT = 6,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_STATE_CLEARED = 41,
    PACKET_PREVIOUS_DROPPED = 42,
    PACKET_DEFLATED = 50,
    PACKET_CLOCK = 58, // also its number among the defaults
    PACKET_DEFAULTS = 59,
    PACKET_ZSTD = 133,
};

enum {
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
    PACKET_TAG = 0x0a,
    CHUNK_BYTES = 64 << 10,
};

// What a writer's later packets rely on.
struct sequence {
    bool is_intact;
    uint32_t clock;
};

struct header {
    struct hp_field timestamp, content;
    struct hp_cursor defaults;
    uint32_t sequence, clock, flags;
    bool follows_loss;
};

struct reader {
    struct hp_utilisation *utilisation;
    struct hp_scan scan;
    struct hp_packet_stream *file;
    HP_VEC(struct sequence) sequences;
    struct hp_map sequence_by_id;
    uint64_t packets, allowance_bytes;
    bool in_compressed_packet, is_cut;
};

static bool read_header(struct hp_cursor packet, struct header *header)
{
    for (struct hp_field field; hp_take_field(&packet, &field);) {
        if (field.number == PACKET_TIMESTAMP)
            header->timestamp = field;
        else if (field.number == PACKET_SEQUENCE)
            header->sequence = field.value;
        else if (field.number == PACKET_CLOCK)
            header->clock = field.value;
        else if (field.number == PACKET_SEQUENCE_FLAGS)
            header->flags |= field.value;
        else if (field.number == PACKET_STATE_CLEARED)
            header->flags |= field.value ? FLAG_STATE_CLEARED : 0;
        else if (field.number == PACKET_PREVIOUS_DROPPED)
            header->follows_loss = field.value;
        else if (field.number == PACKET_DEFAULTS)
            header->defaults = field.bytes;
        else if (field.number != PACKET_INTERNED_DATA && field.bytes.next)
            header->content = field;
    }
    return !packet.overrun;
}

static struct sequence update_sequence(struct reader *reader, const struct header *header)
{
    bool cleared = header->flags & FLAG_STATE_CLEARED;
    uint64_t found = hp_map_get(&reader->sequence_by_id, header->sequence, 0);
    if (!header->sequence || !(found || cleared || header->defaults.next))
        return (struct sequence){0};
    if (!found)
        hp_map_put(&reader->sequence_by_id, header->sequence, 0,
                   found = HP_PUSH(reader->sequences, {0}) + 1);
    struct sequence *sequence = &reader->sequences.items[found - 1];
    if (cleared)
        *sequence = (struct sequence){.is_intact = true};
    else if (header->follows_loss)
        sequence->is_intact = false;
    if (header->defaults.next)
        sequence->clock = hp_find_field(header->defaults, PACKET_CLOCK).value;
    return *sequence;
}

static struct hp_error *read_content(struct reader *reader, const struct header *header)
{
    struct hp_scan *scan = &reader->scan;
    struct sequence sequence = update_sequence(reader, header);
    if (header->content.number == PACKET_CLOCK_SNAPSHOT) {
        const Pf__ClockSnapshot *snapshot =
            hp_scan_unpack(scan, &pf__clock_snapshot__descriptor, header->content.bytes);
        if (snapshot)
            hp_clocks_add_snapshot(&scan->clocks, snapshot, header->sequence);
        return NULL;
    }
    if (header->flags & FLAG_NEEDS_STATE && !sequence.is_intact)
        return NULL;
    if (header->content.number == PACKET_FTRACE_EVENTS)
        return hp_scan_ftrace_bundle(scan, header->sequence, header->content.bytes);

    struct hp_packet packet = {scan->latest_ns, header->timestamp.number, header->sequence};
    if (packet.has_timestamp) {
        uint32_t clock = header->clock ? header->clock : sequence.clock;
        packet.time_ns = hp_clocks_convert(
            &scan->clocks, hp_clock_key(clock ? clock : HP_CLOCK_BOOTTIME, header->sequence),
            header->timestamp.value);
        if (packet.time_ns < 0 && !clock && header->timestamp.value < HP_LATEST_TIME_NS)
            packet.time_ns = header->timestamp.value; // a trace that has no boot time at all
    }
    scan->untimed += packet.time_ns < 0;
    scan->latest_ns = HP_MAX(scan->latest_ns, packet.time_ns);
    if (packet.time_ns >= 0)
        hp_scan_content(scan, &packet, &header->content);
    return NULL;
}

static struct hp_error *receive(void *context, struct hp_cursor packet);

static struct hp_error *open_stream(struct reader *reader, enum hp_packing packing,
                                    struct hp_packet_stream **out)
{
    return hp_packet_stream_create(
        packing, (struct hp_packet_sink){receive, reader, &reader->allowance_bytes}, out);
}

static struct hp_error *expand(struct reader *reader, const struct hp_field *content)
{
    if (reader->in_compressed_packet)
        return hp_error_create(HP_ERROR_UNSUPPORTED,
                               "compressed packets are nested past the limit of one level");
    HP_AUTO(hp_packet_stream) struct hp_packet_stream *stream = NULL;
    HP_TRY(open_stream(reader, content->number == PACKET_ZSTD ? HP_ZSTD : HP_DEFLATE, &stream));
    reader->in_compressed_packet = true;
    HP_TRY(hp_packet_stream_feed(stream, content->bytes.next, content->bytes.left));
    reader->in_compressed_packet = false;
    reader->scan.malformed += hp_packet_stream_is_cut(stream);
    return NULL;
}

static struct hp_error *receive(void *context, struct hp_cursor packet)
{
    struct reader *reader = context;
    struct header header = {0};
    if (!read_header(packet, &header))
        return hp_error_create(HP_ERROR_CORRUPT, "a packet is malformed");
    reader->packets++;
    if (header.content.number == PACKET_DEFLATED || header.content.number == PACKET_ZSTD)
        return expand(reader, &header.content);
    HP_TRY(read_content(reader, &header));
    hp_arena_deinit(&reader->scan.unpacked);
    return NULL;
}

static struct hp_error *not_a_trace(const char *more)
{
    return hp_error_hint(hp_error_create(HP_ERROR_CORRUPT, "not a Perfetto trace%s", more),
                         "a trace must be Perfetto's protobuf, or the text of ftrace or atrace; "
                         "{import} reads other recordings");
}

static struct hp_error *feed(struct reader *reader, const uint8_t *bytes, size_t size)
{
    if (!reader->file) {
        if (bytes[0] != PACKET_TAG)
            return not_a_trace("");
        HP_TRY(open_stream(reader, HP_PLAIN, &reader->file));
    }
    HP_AUTO(hp_error) struct hp_error *error = hp_packet_stream_feed(reader->file, bytes, size);
    if (!error || error->code != HP_ERROR_CORRUPT)
        return HP_MOVE(error);
    return reader->packets
               ? hp_error_context(HP_MOVE(error), "the trace is corrupt after %" PRIu64 " packets",
                                  reader->packets)
               : not_a_trace("");
}

static void warn(const struct reader *reader, hp_notes *notes)
{
    if (!reader->file) {
        hp_warn(notes, HP_NOTE_FILE_DAMAGED, "The file is empty.");
        return;
    }
    hp_replay_warn(reader->utilisation,
                   "record it with the linux.ftrace data source and the event sched/sched_switch",
                   "raise ftrace's buffer_size_kb, or lower its drain_period_ms", notes);
    if (reader->is_cut)
        hp_warn(notes, HP_NOTE_FILE_DAMAGED,
                "The file is truncated: only the %" PRIu64
                " whole packets before the cut were read.",
                reader->packets);
    if (reader->scan.malformed)
        hp_warn(notes, HP_NOTE_FILE_DAMAGED, "Malformed messages were skipped: %" PRIu64 ".",
                reader->scan.malformed);
    if (reader->scan.untimed)
        hp_warn(notes, HP_NOTE_FILE_PART_UNREAD,
                "Events whose time no clock snapshot explains were skipped: %" PRIu64 ".",
                reader->scan.untimed);
}

static struct hp_error *finish(struct reader *reader, hp_notes *notes, struct hp_utilisation **out)
{
    reader->is_cut |= reader->file && hp_packet_stream_is_cut(reader->file);
    if (!reader->packets && reader->is_cut)
        return not_a_trace(", or truncated within its first packet");
    HP_TRY(hp_replay(&reader->scan, reader->utilisation));
    warn(reader, notes);
    *out = HP_MOVE(reader->utilisation);
    return NULL;
}

static struct reader reader_make(void)
{
    struct hp_utilisation *utilisation = HP_NEW(struct hp_utilisation);
    return (struct reader){
        .utilisation = utilisation,
        .scan = hp_scan_of(utilisation),
        .allowance_bytes = HP_FREE_EXPANSION_MIB << 20,
    };
}

static void reader_deinit(struct reader *reader)
{
    hp_packet_stream_destroy(reader->file);
    hp_scan_deinit(&reader->scan);
    hp_utilisation_destroy(reader->utilisation);
    hp_map_deinit(&reader->sequence_by_id);
    free(reader->sequences.items);
}

bool hp_perfetto_recognises(const uint8_t *bytes, size_t size)
{
    struct hp_cursor start = hp_cursor_over(bytes, size);
    struct hp_field first;
    return hp_take_field(&start, &first)
               ? bytes[0] == PACKET_TAG && read_header(first.bytes, &(struct header){0})
               : size >= HP_INFILE_HEAD_BYTES && bytes[0] == PACKET_TAG;
}

struct hp_error *hp_perfetto_read(const uint8_t *bytes, size_t size, hp_notes *notes,
                                  struct hp_utilisation **out)
{
    HP_AUTO(hp_infile) struct hp_infile *input = hp_infile_over(bytes, size);
    HP_TRY(hp_infile_unpack(input));
    return hp_perfetto_read_input(input, notes, out);
}

struct hp_error *hp_perfetto_read_input(struct hp_infile *input, hp_notes *notes,
                                        struct hp_utilisation **out)
{
    HP_SCOPED(reader_deinit) struct reader reader = reader_make();
    hp_infile_limit_expansion(input, HP_MOST_EXPANSION);
    for (uint64_t counted = 0;;) {
        struct hp_cursor bytes;
        HP_TRY(hp_infile_peek(input, 1, &bytes));
        size_t size = HP_MIN(bytes.left, CHUNK_BYTES);
        if (!size)
            break;
        reader.allowance_bytes += (hp_infile_read_bytes(input) - counted) * HP_MOST_EXPANSION;
        counted = hp_infile_read_bytes(input);
        HP_TRY(feed(&reader, bytes.next, size));
        hp_infile_skip(input, size);
    }
    reader.is_cut = hp_infile_is_cut(input);
    return finish(&reader, notes, out);
}
