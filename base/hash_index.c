#include "base/hash_index.h"

#include <string.h>

#include "base/memory.h"

enum {
    FEWEST_SLOTS = 16,
    FEWEST_SLOTS_ON_HUGE_PAGES = 1 << 13
};

static void place(struct hp_hash_index *index, struct hp_hash_slot slot)
{
    size_t at = slot.hash;
    while (index->slots[at & (index->capacity - 1)].item)
        at++;
    index->slots[at & (index->capacity - 1)] = slot;
}

static void grow(struct hp_hash_index *index)
{
    struct hp_hash_index old = *index;
    index->capacity = HP_MAX(old.capacity * 2, FEWEST_SLOTS);
    // Not calloc: a fresh page that is read before it is written faults twice.
    index->slots = hp_realloc(NULL, index->capacity, sizeof(*index->slots));
    if (index->capacity >= FEWEST_SLOTS_ON_HUGE_PAGES)
        hp_prefer_huge_pages(index->slots, index->capacity * sizeof(*index->slots));
    memset(index->slots, 0, index->capacity * sizeof(*index->slots));
    // Packing them first takes no branch, where a test of each slot would often be mispredicted.
    size_t used = 0;
    for (size_t i = 0; i < old.capacity; i++) {
        old.slots[used] = old.slots[i];
        used += old.slots[used].item != 0;
    }
    for (size_t i = 0; i < used; i++)
        place(index, old.slots[i]);
    free(old.slots);
}

void hp_hash_add(struct hp_hash_index *index, uint32_t hash, uint32_t item)
{
    if (index->count++ * 2 >= index->capacity)
        grow(index);
    place(index, (struct hp_hash_slot){hash, item + 1});
}

void hp_hash_index_deinit(struct hp_hash_index *index)
{
    free(index->slots);
    *index = (struct hp_hash_index){0};
}
