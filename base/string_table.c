#include "base/string_table.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Counts the other strings that have this hash.
static const char *find(const struct hp_string_table *table, const char *text, size_t length,
                        uint64_t hash, uint64_t *collisions)
{
    for (uint64_t found; (found = hp_map_get(&table->by_hash, hash, *collisions)); ++*collisions) {
        const char *known = table->by_id.items[found - 1];
        if (strncmp(known, text, length) == 0 && !known[length])
            return known;
    }
    return NULL;
}

const char *hp_string_find(const struct hp_string_table *table, const char *text)
{
    return find(table, text, strlen(text), XXH3_64bits(text, strlen(text)), &(uint64_t){0});
}

const char *hp_intern_bytes(struct hp_string_table *table, const char *text, size_t length)
{
    length = strnlen(text, length);
    uint64_t hash = XXH3_64bits(text, length), collisions = 0;
    const char *known = find(table, text, length, hash, &collisions);
    if (known)
        return known;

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
