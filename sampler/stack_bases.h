// Where threads' stacks end. The kernel copies on past that, and these hints spare us doing so
// again. Safe on any thread.
#ifndef HP_SAMPLER_STACK_BASES_H
#define HP_SAMPLER_STACK_BASES_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/memory.h"

// A slot has the rest of its thread's id above the address.
enum {
    HP_STACK_BASE_SLOTS = 1 << 16,
    HP_STACK_BASE_BITS = 48
};

struct hp_stack_bases {
    _Atomic uint64_t slots[HP_STACK_BASE_SLOTS];
};

static inline uint64_t hp_stack_base_tag(uint32_t tid)
{
    return (uint64_t)(tid / HP_STACK_BASE_SLOTS) << HP_STACK_BASE_BITS;
}

// `base` is 0 if it is unknown.
static inline void hp_stack_bases_set(struct hp_stack_bases *bases, uint32_t tid, uint64_t base)
{
    _Atomic uint64_t *slot = &bases->slots[tid % HP_STACK_BASE_SLOTS];
    uint64_t entry = base >> HP_STACK_BASE_BITS ? 0 : hp_stack_base_tag(tid) | base;
    // A store would take the line from those who read it.
    if (atomic_load_explicit(slot, memory_order_relaxed) != entry)
        atomic_store_explicit(slot, entry, memory_order_relaxed);
}

// How many of the `size` bytes from `sp` up may belong to the thread's stack.
static inline size_t hp_stack_bases_cut(const struct hp_stack_bases *bases, uint32_t tid,
                                        uint64_t sp, size_t size)
{
    uint64_t base =
        atomic_load_explicit(&bases->slots[tid % HP_STACK_BASE_SLOTS], memory_order_relaxed) ^
        hp_stack_base_tag(tid);
    return base > sp ? HP_MIN(base - sp, size) : size;
}

#endif
