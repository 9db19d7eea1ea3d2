#include "base/arena.h"

#include <string.h>

// Blocks stay below malloc's mmap threshold, so freed ones are reused without page faults.
enum {
    FIRST_BLOCK_BYTES = 2 << 10,
    LARGEST_BLOCK_BYTES = 120 << 10
};

struct hp_arena_block {
    struct hp_arena_block *previous;
    size_t used, capacity;
    char bytes[];
};

void *hp_arena_alloc(struct hp_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct hp_arena_block *block = arena->block;
    if (!block || block->capacity - block->used < size) {
        size_t usual = HP_MIN(arena->used_bytes + FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        size_t capacity = HP_MAX(size, usual);
        block = hp_realloc(NULL, 1, sizeof(*block) + capacity);
        *block = (struct hp_arena_block){.previous = arena->block, .capacity = capacity};
        arena->block = block;
    }
    block->used += size;
    arena->used_bytes += size;
    return block->bytes + block->used - size;
}

void *hp_arena_copy(struct hp_arena *arena, const void *bytes, size_t size)
{
    void *copy = hp_arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

void hp_arena_deinit(struct hp_arena *arena)
{
    while (arena->block) {
        struct hp_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    arena->used_bytes = 0;
}
