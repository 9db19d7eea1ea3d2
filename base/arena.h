// Memory that is handed out in pieces and freed at once. Zero is an empty arena.
#ifndef HP_BASE_ARENA_H
#define HP_BASE_ARENA_H

#include <pthread.h>

#include "base/memory.h"

// Keeps the large blocks of arenas that come and go, on any threads: malloc would give them back to
// the kernel, and take a page fault for each page again.
struct hp_arena_pool {
    pthread_mutex_t lock;
    size_t room_bytes; // for more
    struct hp_arena_block *block;
};

struct hp_arena {
    struct hp_arena_block *block, *first;
    size_t used_bytes;
    struct hp_arena_pool *pool; // or NULL
};

// Aligned to 8 bytes, not zeroed, and never moved.
HP_NEVER_NULL void *hp_arena_alloc(struct hp_arena *arena, size_t size);
HP_NEVER_NULL void *hp_arena_copy(struct hp_arena *arena, const void *bytes, size_t size);

// Takes over all that `other` has handed out, and its pool, and leaves it empty.
void hp_arena_absorb(struct hp_arena *arena, struct hp_arena *other);

void hp_arena_deinit(struct hp_arena *arena);
void hp_arena_pool_empty(struct hp_arena_pool *pool);

#endif
