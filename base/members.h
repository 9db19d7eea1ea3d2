// The plain members of a struct, listed once for JSON and for the store. Their names are JSON keys
// and their order is that of stored columns, so a list only grows, at its end.
#ifndef HP_BASE_MEMBERS_H
#define HP_BASE_MEMBERS_H

#include "base/json.h"
#include "base/string_table.h"

enum hp_member_type {
    HP_MEMBER_NUMBER, // a double; NaN if unknown
    HP_MEMBER_WHOLE,  // an integer of 4 or 8 bytes
    HP_MEMBER_FLAG,
    HP_MEMBER_TEXT, // interned, or NULL
};

// A list ends with a NULL key.
struct hp_member {
    const char *key;
    size_t offset, size;
    enum hp_member_type type;
    bool optional; // JSON lacks it where it would be null
    bool is_flag;  // a number that JSON has as true or false
};

#define HP_MEMBER(row, member, ...)                                                                          \
    {                                                                                                        \
        .key = #member, .offset = offsetof(struct row, member), .size = sizeof(((struct row *)0)->member), \
     .type = _Generic(((struct row *)0)->member, double: HP_MEMBER_NUMBER, bool: HP_MEMBER_FLAG, const char *: HP_MEMBER_TEXT, default: HP_MEMBER_WHOLE), __VA_ARGS__ \
    }

// No whole member exceeds this, so that sums of two cannot overflow.
#define HP_LARGEST_WHOLE (1LL << 62)

// Returns `object`.
cJSON *hp_members_to_json(const struct hp_member *members, const void *row, cJSON *object);

// Takes any JSON, or NULL. What it lacks is NaN, 0, false or NULL.
void hp_members_from_json(const struct hp_member *members, const cJSON *object,
                          struct hp_string_table *strings, void *row);

#endif
