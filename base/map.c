#include "base/map.h"

#include <string.h>

#include "base/memory.h"

enum {
    FEWEST_SLOTS_ON_HUGE_PAGES = 1 << 13
};

static void grow(struct hp_map *map)
{
    struct hp_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    // Not calloc: a fresh page that is read before it is written faults twice.
    map->slots = hp_realloc(NULL, map->capacity, sizeof(*map->slots));
    if (map->capacity >= FEWEST_SLOTS_ON_HUGE_PAGES)
        hp_prefer_huge_pages(map->slots, map->capacity * sizeof(*map->slots));
    memset(map->slots, 0, map->capacity * sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *hp_map_probe(map, old.slots[i].key_a, old.slots[i].key_b) = old.slots[i];
    free(old.slots);
}

void hp_map_put(struct hp_map *map, uint64_t a, uint64_t b, uint64_t value)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    struct hp_map_slot *slot = hp_map_probe(map, a, b);
    map->count += !slot->value;
    *slot = (struct hp_map_slot){a, b, value};
}

void hp_map_deinit(struct hp_map *map)
{
    free(map->slots);
    *map = (struct hp_map){0};
}
