#ifndef HP_BASE_PREFETCH_H
#define HP_BASE_PREFETCH_H

// Starts loading a line of the CPU's cache. The address need not be valid. This is not the builtin,
// since gcc 12 drops the calls of a function that does nothing else.
static inline void hp_prefetch(const void *address)
{
    __asm__ volatile("prefetcht0 %a0" : : "p"(address));
}

#endif
