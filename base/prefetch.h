#ifndef HP_BASE_PREFETCH_H
#define HP_BASE_PREFETCH_H

// Starts loading a line of the CPU's cache. The address need not be valid.
static inline void hp_prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(""); // gcc 12 drops the calls of a function that only prefetches
}

#endif
