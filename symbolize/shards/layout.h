// Copies of processes' address spaces that never change, so that other threads can read them.
#ifndef HP_SYMBOLIZE_SHARDS_LAYOUT_H
#define HP_SYMBOLIZE_SHARDS_LAYOUT_H

#include "symbolize/tasks.h"

// A place in a binary: the index of its module, above an ELF address.
typedef uint64_t hp_code_key;

enum {
    HP_KEY_ADDRESS_BITS = 40
};

static inline uint32_t hp_key_module(hp_code_key key)
{
    return key >> HP_KEY_ADDRESS_BITS;
}

static inline uint64_t hp_key_address(hp_code_key key)
{
    return key & ((1ULL << HP_KEY_ADDRESS_BITS) - 1);
}

// Only the code of binaries is in it.
struct hp_layout {
    uint64_t id;                                // as hp_tasks_layout_id()
    hp_ranges ranges;                           // add the value to an address to get its key
    HP_VEC(const struct hp_code_rules *) rules; // by range; NULL if they were not open
};

// Those of the processes that were sampled lately. Zero is none.
struct hp_layouts {
    struct hp_layout **slots;
    HP_VEC(struct hp_layout *) replaced;
    hp_index_vec used; // slots
};

// It lasts at least until the next hp_layouts_free_replaced().
HP_NEVER_NULL const struct hp_layout *
hp_layout_of(struct hp_layouts *layouts, struct hp_tasks *tasks, struct hp_process *process);

// Call it when rules have been opened, and before any are closed.
void hp_layouts_replace_all(struct hp_layouts *layouts);

void hp_layouts_free_replaced(struct hp_layouts *layouts);
void hp_layouts_deinit(struct hp_layouts *layouts);

#endif
