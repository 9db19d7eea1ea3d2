// Memory that is handed out in pieces and freed at once. Zero is an empty arena.
#ifndef HP_BASE_ARENA_H
#define HP_BASE_ARENA_H

#include "base/memory.h"

struct hp_arena {
    struct hp_arena_block *block;
    size_t used_bytes;
};

// Aligned to 8 bytes, not zeroed, and never moved.
HP_NEVER_NULL void *hp_arena_alloc(struct hp_arena *arena, size_t size);
HP_NEVER_NULL void *hp_arena_copy(struct hp_arena *arena, const void *bytes, size_t size);
void hp_arena_deinit(struct hp_arena *arena);

#endif
