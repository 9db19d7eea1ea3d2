// Finds the items of an array by a hash of their keys. It holds no keys, so it is small, and grows
// without reading the items. Zero is an empty one.
#ifndef HP_BASE_HASH_INDEX_H
#define HP_BASE_HASH_INDEX_H

#include <stddef.h>
#include <stdint.h>

#include "base/prefetch.h"

struct hp_hash_index {
    struct hp_hash_slot {
        uint32_t hash;
        uint32_t item; // plus one; 0 marks a free slot
    } * slots;
    size_t count, capacity;
};

static inline uint64_t hp_hash_words(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Yields the item with this hash for which the condition holds, plus one; or 0. The condition sees
// each candidate as `candidate`.
// NOLINTBEGIN(bugprone-macro-parentheses): `candidate` is a declared name
#define HP_HASH_FIND(index, wanted_hash, candidate, ...)                                           \
    ({                                                                                             \
        const uint32_t hash_ = (wanted_hash);                                                      \
        struct hp_hash_slot slot_ = {0};                                                           \
        for (size_t at_ = hash_; (index)->capacity; at_++) {                                       \
            slot_ = (index)->slots[at_ & ((index)->capacity - 1)];                                 \
            const uint32_t candidate = slot_.item - 1;                                             \
            if (!slot_.item || (slot_.hash == hash_ && (__VA_ARGS__)))                             \
                break;                                                                             \
        }                                                                                          \
        slot_.item;                                                                                \
    })
// NOLINTEND(bugprone-macro-parentheses)

static inline void hp_hash_prefetch(const struct hp_hash_index *index, uint32_t hash)
{
    if (index->capacity)
        hp_prefetch(&index->slots[hash & (index->capacity - 1)]);
}

// The item must not be there yet.
void hp_hash_add(struct hp_hash_index *index, uint32_t hash, uint32_t item);

void hp_hash_index_deinit(struct hp_hash_index *index);

#endif
