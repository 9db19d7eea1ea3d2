#include "base/map.h"

void hp_map_put(struct hp_map *map, uint64_t a, uint64_t b, uint64_t value)
{
    struct hp_map_entry *known = hp_map_find(map, a, b);
    if (known)
        known->value = value;
    else
        hp_hash_add(&map->index, hp_hash_words(a, b), HP_PUSH(map->entries, {a, b, value}));
}

void hp_map_deinit(struct hp_map *map)
{
    hp_hash_index_deinit(&map->index);
    free(map->entries.items);
    *map = (struct hp_map){0};
}
