// Walks the fields of a protobuf message in place.
#ifndef HP_SAMPLER_PERFETTO_WIRE_H
#define HP_SAMPLER_PERFETTO_WIRE_H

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

// Returns false at the end, or with `overrun` set at what is not a whole field.
static inline __attribute__((always_inline)) bool hp_take_field(struct hp_cursor *message,
                                                                struct hp_field *field)
{
    if (!message->left)
        return false;
    uint64_t tag = hp_take_varint(message);
    *field = (struct hp_field){.number = tag >> 3};
    switch (tag & 7) {
    case HP_WIRE_VARINT:
        field->value = hp_take_varint(message);
        break;
    case HP_WIRE_BYTES:
        field->bytes.left = hp_take_varint(message);
        field->bytes.next = hp_take(message, field->bytes.left);
        break;
    case HP_WIRE_FIXED64:
    case HP_WIRE_FIXED32:
        field->value = hp_take_uint(message, (tag & 7) == HP_WIRE_FIXED64 ? 8 : 4);
        break;
    default:
        message->overrun = true;
    }
    message->overrun |= !field->number;
    return !message->overrun;
}

// The last field with this number; its own `number` is 0 if there is none.
static inline struct hp_field hp_find_field(struct hp_cursor message, uint32_t number)
{
    struct hp_field found = {0};
    for (struct hp_field field; hp_take_field(&message, &field);)
        if (field.number == number)
            found = field;
    return found;
}

#endif
