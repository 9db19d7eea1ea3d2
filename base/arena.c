#include "base/arena.h"

#include <stdbool.h>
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

static struct hp_arena_block *take_block(struct hp_arena_pool *pool)
{
    HP_LOCK(&pool->lock);
    struct hp_arena_block *block = pool->block;
    if (block) {
        pool->block = block->previous;
        pool->room_bytes += block->capacity;
    }
    return block;
}

static bool keep_block(struct hp_arena_pool *pool, struct hp_arena_block *block)
{
    HP_LOCK(&pool->lock);
    if (pool->room_bytes < block->capacity)
        return false;
    pool->room_bytes -= block->capacity;
    block->previous = pool->block;
    pool->block = block;
    return true;
}

void *hp_arena_alloc(struct hp_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct hp_arena_block *block = arena->block;
    if (!block || block->capacity - block->used < size) {
        size_t usual = HP_MIN(arena->used_bytes + FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
        size_t capacity = HP_MAX(size, usual);
        block = arena->pool && capacity == LARGEST_BLOCK_BYTES ? take_block(arena->pool) : NULL;
        block = block ? block : hp_realloc(NULL, 1, sizeof(*block) + capacity);
        *block = (struct hp_arena_block){.previous = arena->block, .capacity = capacity};
        arena->first = arena->block ? arena->first : block;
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

void hp_arena_absorb(struct hp_arena *arena, struct hp_arena *other)
{
    if (!other->block)
        return;
    other->first->previous = arena->block;
    *arena = (struct hp_arena){other->block, arena->block ? arena->first : other->first,
                               arena->used_bytes + other->used_bytes, other->pool};
    *other = (struct hp_arena){.pool = other->pool};
}

void hp_arena_deinit(struct hp_arena *arena)
{
    while (arena->block) {
        struct hp_arena_block *previous = arena->block->previous;
        if (!arena->pool || arena->block->capacity != LARGEST_BLOCK_BYTES ||
            !keep_block(arena->pool, arena->block))
            free(arena->block);
        arena->block = previous;
    }
    arena->used_bytes = 0;
}

void hp_arena_pool_empty(struct hp_arena_pool *pool)
{
    for (struct hp_arena_block *block; (block = take_block(pool));)
        free(block);
}
