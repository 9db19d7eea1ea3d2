// Interned strings: equal text gives the same pointer, which lives as long as the table.
// Zero is an empty table.
#ifndef HP_BASE_STRING_TABLE_H
#define HP_BASE_STRING_TABLE_H

#include "base/arena.h"
#include "base/map.h"

struct hp_string_table {
    HP_VEC(const char *) by_id;
    struct hp_hash_index by_text;
    struct hp_arena arena;
};

// NULL is interned as "".
HP_NEVER_NULL const char *hp_intern(struct hp_string_table *table, const char *text);
HP_NEVER_NULL const char *hp_intern_bytes(struct hp_string_table *table, const char *text,
                                          size_t length);

// The text as it was interned, or NULL if it never was.
const char *hp_string_find(const struct hp_string_table *table, const char *text);

// The index in `by_id` of a pointer that hp_intern() returned.
static inline uint32_t hp_string_id(const char *interned)
{
    return ((const uint32_t *)(const void *)interned)[-1];
}

void hp_string_table_deinit(struct hp_string_table *table);

#endif
