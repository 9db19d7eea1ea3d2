// A hash map from two 64-bit words to one. Zero is an empty map.
#ifndef HP_BASE_MAP_H
#define HP_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/vec.h"

struct hp_map_slot {
    uint64_t key_a, key_b;
    uint64_t value; // 0 marks a free slot
};

struct hp_map {
    struct hp_map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t hp_map_hash(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline void hp_map_prefetch(const struct hp_map *map, uint64_t a, uint64_t b)
{
    if (map->capacity)
        __builtin_prefetch(&map->slots[hp_map_hash(a, b) & (map->capacity - 1)]);
}

static inline struct hp_map_slot *hp_map_probe(const struct hp_map *map, uint64_t a, uint64_t b)
{
    for (uint64_t i = hp_map_hash(a, b);; i++) {
        struct hp_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->value || (slot->key_a == a && slot->key_b == b))
            return slot;
    }
}

// Returns the value, or 0 if the key is absent.
static inline uint64_t hp_map_get(const struct hp_map *map, uint64_t a, uint64_t b)
{
    return map->capacity ? hp_map_probe(map, a, b)->value : 0;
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
