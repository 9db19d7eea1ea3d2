// Kernels whose bottleneck is known. Plain C that is also C++, so that any harness can time them.
#ifndef HP_BENCH_EXAMPLES_KERNELS_H
#define HP_BENCH_EXAMPLES_KERNELS_H

#include <stdint.h>
#include <stdlib.h>

enum {
    STEPS = 1024, // that one call of a kernel makes
    LINE_WORDS = 8
};

static inline uint64_t xorshift(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

// Cache lines that each hold the index of the next, in one random cycle (Sattolo's shuffle).
// Returns NULL if there is no memory.
static inline uint64_t *make_cycle(size_t bytes)
{
    size_t lines = bytes / sizeof(uint64_t) / LINE_WORDS;
    uint64_t *words = (uint64_t *)calloc(bytes, 1), state = 88172645463325252U;
    for (size_t i = 1; words && i < lines; i++) {
        size_t other = xorshift(&state) % i * LINE_WORDS;
        words[i * LINE_WORDS] = words[other];
        words[other] = i * LINE_WORDS;
    }
    return words;
}

// Each load needs the one before, so the core waits for memory.
static inline uint64_t chase_pointers(const uint64_t *words, uint64_t at)
{
    for (int step = 0; step < STEPS; step++)
        at = words[at];
    return at;
}

// Half of these branches go the way that was not predicted.
static inline uint64_t branch_at_random(uint64_t *state)
{
    uint64_t taken = 0;
    for (int word = 0; word < STEPS / 64; word++) {
        uint64_t bits = xorshift(state);
        for (int bit = 0; bit < 64; bit++, bits >>= 1)
            if (bits & 1)
                __asm__ __volatile__("inc %0" : "+r"(taken)); // so that it stays a branch
    }
    return taken;
}

// Each division needs the one before, so the core waits for its divider.
static inline double divide_in_chain(double value)
{
    for (int step = 0; step < STEPS; step++)
        value = 1.2345678901 / value;
    return value;
}

// Takes one word of each line, so that memory cannot keep up however the loop is compiled.
static inline uint64_t sum_lines(const uint64_t *words)
{
    uint64_t sum = 0;
    for (size_t line = 0; line < STEPS; line++)
        sum += words[line * LINE_WORDS];
    return sum;
}

#endif
