#include "symbolize/index/records.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Places start here, which leaves 0 free and keeps the alignment.
enum {
    FIRST_PLACE = sizeof(uint64_t)
};

void hp_records_deinit(struct hp_records *records)
{
    free(records->added.items);
    hp_map_deinit(&records->strings);
    hp_map_deinit(&records->numbers);
}

struct hp_cursor hp_record_bytes(const struct hp_records *records, hp_record record)
{
    uint64_t place = record - FIRST_PLACE;
    bool is_loaded = place < records->loaded.left;
    struct hp_cursor bytes =
        is_loaded ? records->loaded : hp_cursor_over(records->added.items, records->added.count);
    hp_take(&bytes, is_loaded ? place : place - records->loaded.left);
    return bytes;
}

const char *hp_record_string(const struct hp_records *records, hp_record record)
{
    struct hp_cursor bytes = hp_record_bytes(records, record);
    return hp_take_string(&bytes);
}

hp_ranges hp_record_ranges(const struct hp_records *records, hp_record record)
{
    struct hp_cursor bytes = hp_record_bytes(records, record % sizeof(uint64_t) ? 0 : record);
    uint64_t count = hp_take_u64(&bytes);
    const void *items = hp_take_array(&bytes, count, sizeof(struct hp_range));
    return (hp_ranges){(struct hp_range *)items, .count = items ? count : 0};
}

hp_record hp_records_add(struct hp_records *records, const void *bytes, size_t size)
{
    hp_record record = FIRST_PLACE + records->loaded.left + records->added.count;
    hp_put(&records->added, bytes, size);
    return record;
}

void hp_records_align(struct hp_records *records)
{
    hp_put(&records->added, &(uint64_t){0}, -records->added.count % sizeof(uint64_t));
}

hp_record hp_records_add_ranges(struct hp_records *records, const hp_ranges *ranges)
{
    hp_records_align(records);
    hp_record record = hp_records_add(records, &(uint64_t){ranges->count}, sizeof(uint64_t));
    hp_put(&records->added, ranges->items, ranges->count * sizeof(*ranges->items));
    return record;
}

hp_record hp_records_share_string(struct hp_records *records, const char *text)
{
    size_t length = strlen(text);
    if (!length)
        return 0;
    uint64_t hash = XXH3_64bits(text, length), collisions = 0;
    for (hp_record known; (known = hp_map_get(&records->strings, hash, collisions)); collisions++)
        if (strcmp(hp_record_string(records, known), text) == 0)
            return known;
    hp_record record = hp_records_add(records, text, length + 1);
    hp_map_put(&records->strings, hash, collisions, record);
    return record;
}

// The four fit in a key of 128 bits, since no place reaches 2^47.
hp_record hp_records_share_numbers(struct hp_records *records, struct hp_record_numbers numbers)
{
    uint64_t first = numbers.what << 1 | numbers.flag;
    uint64_t a = first << 16 | (numbers.line & 0xffff), b = numbers.file << 16 | numbers.line >> 16;
    hp_record record = hp_map_get(&records->numbers, a, b);
    if (record)
        return record;
    uint8_t bytes[3 * HP_VARINT_MOST_BYTES];
    uint8_t *end =
        hp_write_varint(hp_write_varint(hp_write_varint(bytes, first), numbers.file), numbers.line);
    record = hp_records_add(records, bytes, end - bytes);
    hp_map_put(&records->numbers, a, b, record);
    return record;
}

struct hp_record_numbers hp_record_numbers(const struct hp_records *records, hp_record record)
{
    struct hp_cursor bytes = hp_record_bytes(records, record);
    uint64_t first = hp_take_varint(&bytes), file = hp_take_varint(&bytes);
    return (struct hp_record_numbers){first >> 1, file, hp_take_varint(&bytes), first & 1};
}
