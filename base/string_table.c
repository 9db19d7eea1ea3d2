#include "base/string_table.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char *find(const struct hp_string_table *table, const char *text, size_t length,
                        uint32_t hash)
{
    const char **all = table->by_id.items;
    uint32_t found = HP_HASH_FIND(&table->by_text, hash, i,
                                  strncmp(all[i], text, length) == 0 && !all[i][length]);
    return found ? all[found - 1] : NULL;
}

const char *hp_string_find(const struct hp_string_table *table, const char *text)
{
    return find(table, text, strlen(text), XXH3_64bits(text, strlen(text)));
}

// None of the `length` bytes is zero.
static const char *intern(struct hp_string_table *table, const char *text, size_t length)
{
    uint32_t hash = XXH3_64bits(text, length);
    const char *known = find(table, text, length, hash);
    if (known)
        return known;

    uint32_t *id = hp_arena_alloc(&table->arena, sizeof(*id) + length + 1);
    char *copy = memcpy(id + 1, text, length);
    copy[length] = '\0';
    *id = HP_PUSH(table->by_id, copy);
    hp_hash_add(&table->by_text, hash, *id);
    return copy;
}

const char *hp_intern_bytes(struct hp_string_table *table, const char *text, size_t length)
{
    return intern(table, text, strnlen(text, length));
}

const char *hp_intern(struct hp_string_table *table, const char *text)
{
    return intern(table, text ? text : "", text ? strlen(text) : 0);
}

void hp_string_table_deinit(struct hp_string_table *table)
{
    free(table->by_id.items);
    hp_hash_index_deinit(&table->by_text);
    hp_arena_deinit(&table->arena);
    *table = (struct hp_string_table){0};
}
