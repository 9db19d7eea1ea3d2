// The bytes of an index: records that refer to each other by their place, so that they can be used
// as they are mapped. New ones go after those that were loaded. One thread each.
#ifndef HP_SYMBOLIZE_INDEX_RECORDS_H
#define HP_SYMBOLIZE_INDEX_RECORDS_H

#include "base/bytes.h"
#include "base/map.h"
#include "base/ranges.h"

// The place of a record. 0 is none, and reads as zeros or as "".
typedef uint64_t hp_record;

// Zero is empty.
struct hp_records {
    struct hp_cursor loaded; // its start and size are multiples of 8
    hp_bytes added;
    struct hp_map strings, numbers; // those that were added, by their contents
};

// What both a function and an inlined call come to.
struct hp_record_numbers {
    hp_record what, file;
    uint32_t line;
    bool flag;
};

void hp_records_deinit(struct hp_records *records);

// What these return lasts until a record is added.
struct hp_cursor hp_record_bytes(const struct hp_records *records, hp_record record);
const char *hp_record_string(const struct hp_records *records, hp_record record);
struct hp_record_numbers hp_record_numbers(const struct hp_records *records, hp_record record);
// A view, which is neither freed nor changed.
hp_ranges hp_record_ranges(const struct hp_records *records, hp_record record);

hp_record hp_records_add(struct hp_records *records, const void *bytes, size_t size);
hp_record hp_records_add_ranges(struct hp_records *records, const hp_ranges *ranges);

// These keep equal records once.
hp_record hp_records_share_string(struct hp_records *records, const char *text);
hp_record hp_records_share_numbers(struct hp_records *records, struct hp_record_numbers numbers);

// Makes the size of `added` a multiple of 8.
void hp_records_align(struct hp_records *records);

#endif
