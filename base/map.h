// A hash map from two 64-bit words to one. Zero is an empty map.
#ifndef HP_BASE_MAP_H
#define HP_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hash_index.h"
#include "base/vec.h"

struct hp_map_entry {
    uint64_t key_a, key_b, value;
};

struct hp_map {
    HP_VEC(struct hp_map_entry) entries; // in the order in which they were added
    struct hp_hash_index index;
};

static inline struct hp_map_entry *hp_map_find(const struct hp_map *map, uint64_t a, uint64_t b)
{
    struct hp_map_entry *entries = map->entries.items;
    uint32_t found = HP_HASH_FIND(&map->index, hp_hash_words(a, b), i,
                                  entries[i].key_a == a && entries[i].key_b == b);
    return found ? &entries[found - 1] : NULL;
}

// Returns the value, or 0 if the key is absent.
static inline uint64_t hp_map_get(const struct hp_map *map, uint64_t a, uint64_t b)
{
    const struct hp_map_entry *entry = hp_map_find(map, a, b);
    return entry ? entry->value : 0;
}

// Adds or replaces. `value` must not be 0: store an index plus one.
void hp_map_put(struct hp_map *map, uint64_t a, uint64_t b, uint64_t value);

// The index in `vec` that the map keeps under a key. A new key gets a new item with this value.
#define HP_FIND_OR_PUSH(map, a, b, vec, ...)                                                       \
    ({                                                                                             \
        uint64_t a_ = (a), b_ = (b), known_ = hp_map_get(map, a_, b_);                             \
        if (!known_)                                                                               \
            hp_map_put(map, a_, b_, known_ = HP_PUSH(vec, __VA_ARGS__) + 1);                       \
        known_ - 1;                                                                                \
    })

void hp_map_deinit(struct hp_map *map);

static inline uint64_t hp_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
