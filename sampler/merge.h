// Merges lists that are each in time order: a heap of their heads, with the earliest first.
#ifndef HP_SAMPLER_MERGE_H
#define HP_SAMPLER_MERGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

// The rest of one list. Heads of equal time go by `source`, then by `position`.
struct hp_merge_head {
    int64_t time_ns;
    uint32_t source;
    size_t position, end;
};

typedef HP_VEC(struct hp_merge_head) hp_merge;

static inline bool hp_merge_precedes(const struct hp_merge_head *a, const struct hp_merge_head *b)
{
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns;
    return a->source != b->source ? a->source < b->source : a->position < b->position;
}

static inline void hp_merge_sink(hp_merge *merge, size_t at, struct hp_merge_head sinking)
{
    struct hp_merge_head *heads = merge->items;
    for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += child + 1 < merge->count && hp_merge_precedes(&heads[child + 1], &heads[child]);
        if (!hp_merge_precedes(&heads[child], &sinking))
            break;
        heads[at] = heads[child];
    }
    heads[at] = sinking;
}

// Call it once all lists are pushed. None may be empty.
static inline void hp_merge_begin(hp_merge *merge)
{
    for (size_t i = merge->count / 2; i-- > 0;)
        hp_merge_sink(merge, i, merge->items[i]);
}

// Moves the first head on to an item of this time, or removes it if that is its end.
static inline void hp_merge_advance(hp_merge *merge, size_t position, int64_t time_ns)
{
    struct hp_merge_head head = {time_ns, merge->items->source, position, merge->items->end};
    hp_merge_sink(merge, 0, position < head.end ? head : merge->items[--merge->count]);
}

#endif
