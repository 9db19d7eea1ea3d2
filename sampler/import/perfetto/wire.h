// Walks the fields of a protobuf message in place.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_WIRE_H
#define HP_SAMPLER_IMPORT_PERFETTO_WIRE_H

#include "base/cursor.h"

enum hp_wire_type {
    HP_WIRE_VARINT = 0,
    HP_WIRE_FIXED64 = 1,
    HP_WIRE_BYTES = 2,
    HP_WIRE_FIXED32 = 5
};

struct hp_field {
    uint32_t number;
    uint64_t value;         // 0 for bytes
    struct hp_cursor bytes; // `next` is NULL for a number
};

// These run several times for each event of a trace, so the usual cases come first and are kept
// free of loops and calls.
#define HP_WIRE_INLINE static inline __attribute__((always_inline))

HP_WIRE_INLINE uint64_t hp_wire_skip(struct hp_cursor *cursor, size_t size, uint64_t value)
{
    cursor->next += size;
    cursor->left -= size;
    return value;
}

HP_WIRE_INLINE uint64_t hp_wire_varint(struct hp_cursor *cursor)
{
    const uint8_t *next = cursor->next;
    if (__builtin_expect(cursor->left && next[0] < 0x80, true))
        return hp_wire_skip(cursor, 1, next[0]);
    if (cursor->left > 1 && next[1] < 0x80)
        return hp_wire_skip(cursor, 2, (next[0] & 0x7f) | next[1] << 7);
    uint64_t word = UINT64_MAX;
    if (cursor->left >= sizeof(word))
        memcpy(&word, next, sizeof(word));
    uint64_t last_bytes = ~word & 0x8080808080808080;
    if (!last_bytes)
        return hp_take_varint(cursor);
    word &= last_bytes ^ (last_bytes - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
    return hp_wire_skip(cursor, __builtin_ctzll(last_bytes) / 8 + 1, word);
}

// Returns false at the end, or with `overrun` set at what is not a whole field.
HP_WIRE_INLINE bool hp_take_field(struct hp_cursor *message, struct hp_field *field)
{
    if (!message->left)
        return false;
    message->overrun = false;
    uint64_t tag = hp_wire_varint(message), type = tag & 7;
    field->number = tag >> 3;
    field->value = field->bytes.left = 0;
    field->bytes.next = NULL;
    field->bytes.overrun = false;
    if (type == HP_WIRE_VARINT) {
        field->value = hp_wire_varint(message);
    } else if (__builtin_expect(type == HP_WIRE_BYTES, true)) {
        uint64_t size = hp_wire_varint(message);
        if (size > message->left) {
            message->overrun = true;
            return false;
        }
        field->bytes.next = message->next;
        field->bytes.left = size;
        hp_wire_skip(message, size, 0);
    } else if (type == HP_WIRE_FIXED64) {
        field->value = hp_take_u64(message);
    } else if (type == HP_WIRE_FIXED32) {
        field->value = hp_take_u32(message);
    } else {
        message->overrun = true;
    }
    if (!field->number)
        message->overrun = true;
    return !message->overrun;
}

// The last field with this number; its own `number` is 0 if there is none.
HP_WIRE_INLINE struct hp_field hp_find_field(struct hp_cursor message, uint32_t number)
{
    struct hp_field found = {0};
    for (struct hp_field field; hp_take_field(&message, &field);)
        if (field.number == number)
            found = field;
    return found;
}

#endif
