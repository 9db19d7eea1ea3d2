// Writing what base/cursor.h reads. Zero is an empty buffer.
#ifndef HP_BASE_BYTES_H
#define HP_BASE_BYTES_H

#include "base/cursor.h"
#include "base/vec.h"

enum {
    HP_VARINT_MOST_BYTES = 10
};

typedef HP_VEC(uint8_t) hp_bytes;

static inline void hp_put(hp_bytes *out, const void *bytes, size_t size)
{
    HP_RESERVE(*out, out->count + size);
    if (size)
        memcpy(out->items + out->count, bytes, size);
    out->count += size;
}

// Returns the end of what it wrote.
static inline uint8_t *hp_write_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = value | 0x80;
    *at++ = value;
    return at;
}

static inline void hp_put_varint(hp_bytes *out, uint64_t value)
{
    HP_RESERVE(*out, out->count + HP_VARINT_MOST_BYTES);
    out->count = hp_write_varint(out->items + out->count, value) - out->items;
}

// A block is its size and then its bytes.
static inline void hp_put_block(hp_bytes *out, const void *bytes, size_t size)
{
    hp_put_varint(out, size);
    hp_put(out, bytes, size);
}

static inline struct hp_cursor hp_take_block(struct hp_cursor *cursor)
{
    uint64_t size = hp_take_varint(cursor);
    const void *bytes = hp_take(cursor, size);
    return hp_cursor_over(bytes, bytes ? size : 0);
}

// Zigzag coding keeps small negative differences small.
static inline uint64_t hp_zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t hp_unzigzag(uint64_t coded)
{
    return coded >> 1 ^ -(coded & 1);
}

#endif
