// Sets of one model's events, by index. Zero is the empty set.
#ifndef HP_TMA_EVENT_SET_H
#define HP_TMA_EVENT_SET_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HP_TMA_MOST_EVENTS = 512,
    HP_TMA_SET_WORDS = HP_TMA_MOST_EVENTS / 64,
};

struct hp_tma_set {
    uint64_t words[HP_TMA_SET_WORDS];
};

static inline void hp_tma_set_add(struct hp_tma_set *set, unsigned event)
{
    set->words[event / 64] |= 1ULL << event % 64;
}

static inline bool hp_tma_set_has(const struct hp_tma_set *set, unsigned event)
{
    return set->words[event / 64] >> event % 64 & 1;
}

static inline void hp_tma_set_join(struct hp_tma_set *set, const struct hp_tma_set *other)
{
    for (int i = 0; i < HP_TMA_SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

// How many events of `set` are not in `other`.
static inline unsigned hp_tma_set_excess(const struct hp_tma_set *set,
                                         const struct hp_tma_set *other)
{
    unsigned count = 0;
    for (int i = 0; i < HP_TMA_SET_WORDS; i++)
        count += __builtin_popcountll(set->words[i] & ~other->words[i]);
    return count;
}

static inline unsigned hp_tma_set_size(const struct hp_tma_set *set)
{
    return hp_tma_set_excess(set, &(struct hp_tma_set){0});
}

#endif
