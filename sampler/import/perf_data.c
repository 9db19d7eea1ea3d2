#include "sampler/import/perf_data.h"

#include "sampler/import/lookahead.h"
#include "sampler/import/perf_events.h"
#include "sampler/import/perf_order.h"
#include "sampler/import/perf_zstd.h"

// The records that perf adds to the kernel's.
enum record_type {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_STAT_CONFIG = 75,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_TYPE_LIMIT = 128, // leaves room for types to come
};

enum {
    MAGIC_BYTES = 8,
    PIPE_HEADER_BYTES = 16,
    FILE_HEADER_BYTES = 104,
    MOST_HEADER_BYTES = 4096,
    SECTION_BYTES = 16,
    FEATURE_WORDS = 4,
    UPDATE_NAME = 2,
};

struct reader {
    struct hp_cursor file;
    struct hp_perf_header *header;
    struct hp_perf_flaws *flaws;
    struct hp_perf_events events;
    struct hp_perf_order order;
    struct hp_perf_zstd zstd;
    struct hp_lookahead lookahead;
    bool has_parts; // each of them spans the whole time, so no round ends early
};

static void reader_deinit(struct reader *reader)
{
    hp_lookahead_deinit(&reader->lookahead);
    hp_perf_events_deinit(&reader->events);
    hp_perf_order_deinit(&reader->order);
    hp_perf_zstd_deinit(&reader->zstd);
}

static bool has_magic(const void *bytes, size_t size, const char *magic)
{
    return size >= MAGIC_BYTES && memcmp(bytes, magic, MAGIC_BYTES) == 0;
}

bool hp_perf_data_recognises(const void *bytes, size_t size)
{
    return has_magic(bytes, size, "PERFILE2") || has_magic(bytes, size, "2ELIFREP") ||
           has_magic(bytes, size, "PERFFILE");
}

// `overrun` is set on the result if `from` has too few bytes.
static struct hp_cursor take_part(struct hp_cursor *from, uint64_t size)
{
    struct hp_cursor part = {from->next, HP_MIN(size, from->left), from->overrun};
    part.overrun |= size > from->left;
    hp_take(from, size);
    return part;
}

static struct hp_error *deliver(void *context, const void *record, size_t size)
{
    struct reader *reader = context;

    return hp_perf_events_deliver(&reader->events, record, size);
}

static struct hp_error *add_kernel_record(struct reader *reader, struct hp_cursor record,
                                          bool is_unpacked)
{
    uint64_t time_ns;
    HP_TRY(hp_perf_events_time(&reader->events, record.next, record.left, &time_ns));
    return time_ns
               ? hp_perf_order_add(&reader->order, time_ns, record.next, record.left, is_unpacked)
               : deliver(reader, record.next, record.left);
}

static struct hp_error *add_attr_record(struct reader *reader, struct hp_cursor body)
{
    struct hp_cursor start = body;
    hp_take_u32(&start);
    struct hp_cursor attr = take_part(&body, hp_take_u32(&start));
    return hp_perf_header_add_event(reader->header, attr, body);
}

static void update_event(struct reader *reader, struct hp_cursor body)
{
    uint64_t what = hp_take_u64(&body);
    struct hp_perf_event *event = hp_perf_header_event(reader->header, hp_take_u64(&body));
    const char *name = hp_take_string(&body);
    if (what == UPDATE_NAME && event && *name)
        event->name = hp_intern(&reader->header->strings, name);
}

static struct hp_error *add_compressed(struct reader *reader, uint32_t type, struct hp_cursor body,
                                       bool is_unpacked)
{
    if (is_unpacked)
        return hp_error_create(HP_ERROR_CORRUPT, "a compressed record holds another");
    reader->lookahead.borrows = false;
    if (type == RECORD_COMPRESSED2) // it is padded, so it gives its own size
        body = take_part(&body, hp_take_u64(&body));
    return body.overrun ? hp_error_create(HP_ERROR_CORRUPT, "a compressed record is corrupt")
                        : hp_perf_zstd_feed(&reader->zstd, body);
}

// `rest` is what follows the record, where some have a payload that their size does not count.
static struct hp_error *add_record(struct reader *reader, struct hp_cursor record,
                                   struct hp_cursor *rest, bool is_unpacked)
{
    struct hp_cursor body = record;
    uint32_t type = hp_take_u32(&body);
    hp_take_u32(&body);
    switch (type) {
    case RECORD_ATTR:
        return add_attr_record(reader, body);
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
        return add_compressed(reader, type, body, is_unpacked);
    case RECORD_FINISHED_ROUND:
        return reader->has_parts ? NULL : hp_perf_order_end_round(&reader->order);
    case RECORD_TRACING_DATA:
        hp_take(rest, hp_take_u32(&body));
        return NULL;
    case RECORD_AUXTRACE:
        reader->flaws->has_trace = true;
        hp_take(rest, hp_take_u64(&body));
        return NULL;
    case RECORD_STAT_CONFIG:
        return hp_error_hint(
            hp_error_create(HP_ERROR_UNSUPPORTED,
                            "it comes from `perf stat record`, which takes counts and no samples"),
            "`perf stat report` shows them; for hotspots use {record} or `perf record`");
    case RECORD_BUILD_ID:
        hp_perf_header_add_build_id(reader->header, &record);
        return NULL;
    case RECORD_EVENT_UPDATE:
        update_event(reader, body);
        return NULL;
    case RECORD_FEATURE: {
        uint64_t feature = hp_take_u64(&body);
        reader->flaws->features_damaged |=
            !hp_perf_header_add_feature(reader->header, feature, body);
        return NULL;
    }
    default:
        return type < RECORD_ATTR ? add_kernel_record(reader, record, is_unpacked) : NULL;
    }
}

// Leaves in `records` the start of one that is not whole.
static struct hp_error *take_records(struct reader *reader, struct hp_cursor *records,
                                     bool is_unpacked)
{
    for (struct perf_event_header header; records->left >= sizeof(header);) {
        memcpy(&header, records->next, sizeof(header));
        if (header.size < sizeof(header) || !header.type || header.type >= RECORD_TYPE_LIMIT) {
            HP_AUTO_FREE char *place =
                is_unpacked ? hp_strdup("in its compressed data")
                            : hp_format("at byte %td", records->next - reader->file.next);
            return hp_error_create(HP_ERROR_CORRUPT,
                                   "it is corrupt %s: no record has type %u and size %u", place,
                                   header.type, header.size);
        }
        if (header.size > records->left)
            break;
        HP_TRY(add_record(reader, take_part(records, header.size), records, is_unpacked));
    }
    return NULL;
}

static struct hp_error *take_unpacked_records(void *context, struct hp_cursor *records)
{
    return take_records(context, records, true);
}

// Each file has a compressed stream of its own.
static struct hp_error *read_stream(struct reader *reader, struct hp_cursor records)
{
    hp_perf_zstd_deinit(&reader->zstd);
    reader->zstd = (struct hp_perf_zstd){.take_records = take_unpacked_records, .context = reader};
    HP_TRY(take_records(reader, &records, false));
    reader->flaws->records_cut |= records.left || records.overrun || reader->zstd.held_bytes;
    return NULL;
}

// Takes an offset and a size off `table`, and gives as much of that section as the file has.
static struct hp_cursor take_section(const struct reader *reader, struct hp_cursor *table)
{
    struct hp_cursor file = reader->file;
    hp_take(&file, hp_take_u64(table));
    struct hp_cursor section = take_part(&file, hp_take_u64(table));
    section.overrun |= table->overrun;
    return section;
}

static struct hp_error *read_events(struct reader *reader, struct hp_cursor attrs,
                                    uint64_t entry_bytes)
{
    if (attrs.overrun)
        return hp_error_create(HP_ERROR_CORRUPT,
                               "it is truncated or corrupt: its list of events is missing");
    if (entry_bytes < SECTION_BYTES || !attrs.left || attrs.left % entry_bytes)
        return hp_error_create(HP_ERROR_CORRUPT, "its list of events is corrupt");
    for (size_t id_bytes = 0; attrs.left;) {
        struct hp_cursor attr = take_part(&attrs, entry_bytes - SECTION_BYTES);
        struct hp_cursor ids = take_section(reader, &attrs);
        id_bytes += ids.left;
        ids.overrun |= id_bytes > reader->file.left; // sections do not overlap
        HP_TRY(hp_perf_header_add_event(reader->header, attr, ids));
    }
    return NULL;
}

// `table` has a section for each bit that is set in `bits`.
static void read_features(struct reader *reader, struct hp_cursor bits, struct hp_cursor table)
{
    for (unsigned word = 0; word < FEATURE_WORDS; word++) {
        for (uint64_t left = hp_take_u64(&bits); left; left &= left - 1) {
            struct hp_cursor body = take_section(reader, &table);
            if (body.overrun)
                reader->flaws->features_cut = true;
            else if (!hp_perf_header_add_feature(reader->header, 64 * word + __builtin_ctzll(left),
                                                 body))
                reader->flaws->features_damaged = true;
        }
    }
}

// Reads all of a file but its records, which it gives.
static struct hp_error *read_file_header(struct reader *reader, struct hp_cursor head,
                                         struct hp_cursor *records)
{
    uint64_t entry_bytes = hp_take_u64(&head);
    HP_TRY(read_events(reader, take_section(reader, &head), entry_bytes));
    uint64_t offset = hp_take_u64(&head), size = hp_take_u64(&head);
    hp_take(&head, SECTION_BYTES);
    if (offset < FILE_HEADER_BYTES || size > INT64_MAX)
        return hp_error_create(HP_ERROR_CORRUPT, "its header is corrupt");

    // perf writes the size and the features last, so a recording that was killed has neither.
    struct hp_cursor rest = reader->file;
    hp_take(&rest, offset);
    *records = take_part(&rest, size ? size : rest.left);
    if (size && !records->overrun)
        read_features(reader, head, rest);
    else
        reader->flaws->records_cut = reader->flaws->features_cut = true;
    return NULL;
}

static struct hp_error *foreign_error(void)
{
    return hp_error_hint(
        hp_error_create(HP_ERROR_UNSUPPORTED,
                        "it comes from a big-endian machine, or from a perf older than Linux 3.4"),
        "read it with `perf report`");
}

static struct hp_error *find_records(struct reader *reader, struct hp_cursor *records)
{
    struct hp_cursor head = reader->file;
    if (!has_magic(head.next, head.left, "PERFILE2"))
        return foreign_error();
    hp_take(&head, MAGIC_BYTES);
    uint64_t header_bytes = hp_take_u64(&head);
    if (header_bytes == PIPE_HEADER_BYTES && !head.overrun) {
        *records = head;
        return NULL;
    }
    if (reader->file.left < FILE_HEADER_BYTES)
        return hp_error_create(HP_ERROR_CORRUPT, "it is truncated inside its header");
    if (header_bytes < FILE_HEADER_BYTES || header_bytes > reader->file.left)
        return hp_error_create(HP_ERROR_CORRUPT, "its header is corrupt");
    return read_file_header(reader, head, records);
}

struct hp_error *hp_perf_data_check_start(struct hp_cursor start)
{
    if (!has_magic(start.next, start.left, "PERFILE2"))
        return foreign_error();
    hp_take(&start, MAGIC_BYTES);
    uint64_t header_bytes = hp_take_u64(&start);
    uint32_t first_type = hp_take_u32(&start);
    bool is_sane = header_bytes == PIPE_HEADER_BYTES
                       ? first_type >= RECORD_ATTR && first_type < RECORD_TYPE_LIMIT
                       : header_bytes >= FILE_HEADER_BYTES && header_bytes <= MOST_HEADER_BYTES;
    return is_sane || start.overrun ? NULL
                                    : hp_error_create(HP_ERROR_CORRUPT, "its header is corrupt");
}

struct hp_error *hp_perf_data_read(struct hp_cursor file, const struct hp_cursor *parts,
                                   size_t part_count, struct hp_event_sink sink,
                                   struct hp_perf_header *header, struct hp_perf_flaws *flaws)
{
    HP_SCOPED(reader_deinit)
    struct reader reader = {
        .file = file,
        .header = header,
        .flaws = flaws,
        .events = {.header = header,
                   .sink = {.consume = hp_lookahead_add, .context = &reader.lookahead}},
        .lookahead = {sink, .borrows = true},
        .order = {.deliver = deliver, .context = &reader},
    };
    *flaws = (struct hp_perf_flaws){0};
    struct hp_cursor records = {0};
    HP_TRY(find_records(&reader, &records));
    if (header->has_other_files && !part_count)
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED,
                                             "it is one part of a recording made with --threads"),
                             "import the whole directory");
    reader.has_parts = part_count;
    HP_TRY(read_stream(&reader, records));
    for (size_t i = 0; i < part_count; i++)
        HP_TRY(hp_error_context(read_stream(&reader, reader.file = parts[i]), "data.%zu", i));
    HP_TRY(hp_perf_order_finish(&reader.order));
    hp_lookahead_flush(&reader.lookahead);
    if (!header->events.count)
        return hp_error_create(HP_ERROR_CORRUPT, "it is truncated before its list of events");
    flaws->orphan_samples = reader.events.orphans;
    return NULL;
}
