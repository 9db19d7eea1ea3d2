// What earlier runs worked out for the code that they sampled, as ranges in the cache. It spares
// work that is small each time, so it is saved only when much has been added.
#ifndef HP_SYMBOLIZE_INDEX_MEMO_H
#define HP_SYMBOLIZE_INDEX_MEMO_H

#include <pthread.h>

#include "symbolize/index/entry.h"
#include "symbolize/index/records.h"

struct hp_memo {
    hp_ranges known;           // sorted and read-only; of ranges with one start it has only one
    struct hp_records records; // for values to refer to

    // The rest is private.
    struct hp_cache_entry entry;
    pthread_mutex_t lock;
    hp_ranges added;
};

// What it holds may depend on `binary` alone, which must stay open.
HP_NEVER_NULL struct hp_memo *hp_memo_create(const struct hp_binary *binary, const char *kind);
void hp_memo_destroy(struct hp_memo *memo);

static inline bool hp_memo_is_kept(const struct hp_memo *memo)
{
    return memo->entry.name;
}

// For later runs. Any thread may call it.
void hp_memo_add(struct hp_memo *memo, struct hp_range range);

#endif
