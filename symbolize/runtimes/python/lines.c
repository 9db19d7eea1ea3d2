#include "symbolize/runtimes/python/lines.h"

enum {
    NO_LINE_DELTA = -128,
    // The forms of an entry since 3.11. Those below the first keep the line.
    FIRST_ONE_LINE_FORM = 10,
    NO_COLUMNS_FORM = 13,
    LONG_FORM = 14,
    NO_LOCATION_FORM = 15,
    STARTS_ENTRY = 0x80,
};

static void add(hp_ranges *lines, uint64_t start, uint64_t end, uint32_t line)
{
    struct hp_range *last = lines->count ? &lines->items[lines->count - 1] : NULL;
    if (last && last->end == start && last->value == line)
        last->end = end;
    else if (start < end && (int32_t)line > 0)
        HP_PUSH(*lines, {start, end, line});
}

// 3.9: each pair steps to the start of the next line.
static void decode_steps(struct hp_cursor *table, uint32_t line, hp_ranges *lines)
{
    uint64_t offset = 0;
    while (table->left >= 2) {
        uint64_t end = offset + hp_take_u8(table);
        add(lines, offset, end, line);
        line += (int8_t)hp_take_u8(table);
        offset = end;
    }
    add(lines, offset, UINT32_MAX, line);
}

// 3.10: each pair is a length, and the step to its line.
static void decode_spans(struct hp_cursor *table, uint32_t line, hp_ranges *lines)
{
    for (uint64_t offset = 0, end; table->left >= 2; offset = end) {
        end = offset + hp_take_u8(table);
        int8_t delta = (int8_t)hp_take_u8(table);
        if (delta != NO_LINE_DELTA)
            add(lines, offset, end, line += delta);
    }
}

// In groups of six bits, with the sign in the lowest bit.
static uint32_t take_signed(struct hp_cursor *table)
{
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 64; byte & 64 && shift < 32; shift += 6) {
        byte = hp_take_u8(table);
        value |= (byte & 63) << shift;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

static void decode_locations(struct hp_cursor *table, uint32_t line, hp_ranges *lines)
{
    for (uint64_t offset = 0; table->left;) {
        uint8_t head = hp_take_u8(table);
        if (!(head & STARTS_ENTRY)) // columns
            continue;
        unsigned form = head >> 3 & 15;
        uint64_t end = offset + 2ULL * ((head & 7) + 1);
        if (form == NO_COLUMNS_FORM || form == LONG_FORM)
            line += take_signed(table);
        else if (form >= FIRST_ONE_LINE_FORM && form < NO_COLUMNS_FORM)
            line += form - FIRST_ONE_LINE_FORM;
        if (form != NO_LOCATION_FORM)
            add(lines, offset, end, line);
        offset = end;
    }
}

hp_ranges hp_python_decode_lines(unsigned minor, struct hp_cursor table, uint32_t first_line)
{
    hp_ranges lines = {0};
    (minor >= 11   ? decode_locations
     : minor == 10 ? decode_spans
                   : decode_steps)(&table, first_line, &lines);
    return lines;
}
