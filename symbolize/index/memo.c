#include "symbolize/index/memo.h"

enum {
    FEWEST_WORTH_SAVING = 250,
    SMALLEST_GROWTH = 8 // as a part of what is known
};

// The cache's entry is the count of ranges, the ranges, and the records.
struct hp_memo *hp_memo_create(const struct hp_binary *binary, const char *kind)
{
    struct hp_memo *memo = HP_NEW(struct hp_memo);
    *memo = (struct hp_memo){.lock = PTHREAD_MUTEX_INITIALIZER};
    hp_cache_entry_init(&memo->entry, binary, kind);
    hp_cache_entry_depend(&memo->entry, binary->fd, &binary->status);
    struct hp_cursor bytes = hp_cache_entry_load(&memo->entry);
    uint64_t count = hp_take_u64(&bytes);
    const void *ranges = hp_take_array(&bytes, count, sizeof(struct hp_range));
    if (!bytes.overrun) {
        memo->known = (hp_ranges){(void *)ranges, .count = count};
        memo->records.loaded = bytes;
    }
    return memo;
}

void hp_memo_add(struct hp_memo *memo, struct hp_range range)
{
    if (!hp_memo_is_kept(memo))
        return;
    HP_LOCK(&memo->lock);
    HP_PUSH(memo->added, range);
}

static void sort_distinct(hp_ranges *ranges)
{
    hp_ranges_sort(ranges);
    size_t kept = 0;
    HP_EACH (range, *ranges)
        if (!kept || range->start != ranges->items[kept - 1].start)
            ranges->items[kept++] = *range;
    ranges->count = kept;
}

static void save(struct hp_memo *memo)
{
    hp_ranges *all = &memo->added;
    sort_distinct(all);
    if (all->count < HP_MAX(FEWEST_WORTH_SAVING, memo->known.count / SMALLEST_GROWTH))
        return;
    HP_EACH (range, memo->known)
        HP_PUSH(*all, *range);
    sort_distinct(all);
    struct hp_records *records = &memo->records;
    hp_records_align(records);
    const struct iovec parts[] = {{&(uint64_t){all->count}, sizeof(uint64_t)},
                                  {all->items, all->count * sizeof(*all->items)},
                                  {(void *)records->loaded.next, records->loaded.left},
                                  {records->added.items, records->added.count}};
    hp_cache_entry_save(&memo->entry, parts, HP_COUNT(parts));
}

void hp_memo_destroy(struct hp_memo *memo)
{
    if (!memo)
        return;
    save(memo);
    hp_records_deinit(&memo->records);
    hp_cache_entry_deinit(&memo->entry);
    free(memo->added.items);
    free(memo);
}
