// Bounds-checked reading of little-endian bytes. Reading past the end yields zeros or NULL and
// sets `overrun`, so a parser checks once, when it is done.
#ifndef HP_BASE_CURSOR_H
#define HP_BASE_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct hp_cursor {
    const uint8_t *next;
    size_t left;
    bool overrun;
};

static inline struct hp_cursor hp_cursor_over(const void *bytes, size_t size)
{
    return (struct hp_cursor){.next = bytes, .left = size};
}

// Returns the next `count` items of `size` bytes, which may be unaligned.
static inline const void *hp_take_array(struct hp_cursor *cursor, uint64_t count, size_t size)
{
    uint64_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > cursor->left || !cursor->next) {
        cursor->overrun |= count != 0;
        cursor->left = count ? 0 : cursor->left;
        return NULL;
    }
    cursor->next += total;
    cursor->left -= total;
    return cursor->next - total;
}

static inline const void *hp_take(struct hp_cursor *cursor, uint64_t size)
{
    return hp_take_array(cursor, size, 1);
}

// An unsigned integer of up to 8 bytes.
static inline uint64_t hp_take_uint(struct hp_cursor *cursor, size_t size)
{
    uint64_t value = 0;
    const void *bytes = hp_take(cursor, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static inline uint8_t hp_take_u8(struct hp_cursor *cursor)
{
    return hp_take_uint(cursor, 1);
}

static inline uint16_t hp_take_u16(struct hp_cursor *cursor)
{
    return hp_take_uint(cursor, 2);
}

static inline uint32_t hp_take_u32(struct hp_cursor *cursor)
{
    return hp_take_uint(cursor, 4);
}

static inline uint64_t hp_take_u64(struct hp_cursor *cursor)
{
    return hp_take_uint(cursor, 8);
}

// Unsigned LEB128, which is also protobuf's varint.
static inline uint64_t hp_take_varint(struct hp_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 70; shift += 7) {
        uint8_t byte = hp_take_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor->overrun = true;
    return 0;
}

// Signed LEB128, modulo 2^64.
static inline uint64_t hp_take_signed_varint(struct hp_cursor *cursor)
{
    size_t before = cursor->left;
    uint64_t value = hp_take_varint(cursor), bits = 7 * (before - cursor->left);
    return bits && bits < 64 && value >> (bits - 1) ? value - ((uint64_t)1 << bits) : value;
}

// A NUL-terminated string; "" if the terminator is missing.
static inline const char *hp_take_string(struct hp_cursor *cursor)
{
    size_t length = cursor->left ? strnlen((const char *)cursor->next, cursor->left) : 0;
    const char *text = hp_take(cursor, length + 1);
    return text ? text : "";
}

#endif
