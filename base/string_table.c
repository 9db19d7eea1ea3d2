#include "base/string_table.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const char *hp_intern_bytes(struct hp_string_table *table, const char *text, size_t length)
{
    length = strnlen(text, length);
    uint64_t hash = XXH3_64bits(text, length), collisions = 0;
    for (uint64_t found; (found = hp_map_get(&table->by_hash, hash, collisions)); collisions++) {
        const char *known = table->by_id.items[found - 1];
        if (strncmp(known, text, length) == 0 && !known[length])
            return known;
    }

    uint32_t *id = hp_arena_alloc(&table->arena, sizeof(*id) + length + 1);
    char *copy = memcpy(id + 1, text, length);
    copy[length] = '\0';
    *id = HP_PUSH(table->by_id, copy);
    hp_map_put(&table->by_hash, hash, collisions, *id + 1);
    return copy;
}

const char *hp_intern(struct hp_string_table *table, const char *text)
{
    return hp_intern_bytes(table, text ? text : "", text ? strlen(text) : 0);
}

void hp_string_table_deinit(struct hp_string_table *table)
{
    free(table->by_id.items);
    hp_map_deinit(&table->by_hash);
    hp_arena_deinit(&table->arena);
    *table = (struct hp_string_table){0};
}
