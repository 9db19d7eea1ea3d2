#include "base/ranges.h"

#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    FEW = 128 // ranges, which are sorted sooner than the digits are counted
};

static void sort_few(hp_ranges *ranges)
{
    for (size_t i = 1; i < ranges->count; i++) {
        struct hp_range range = ranges->items[i];
        size_t place = i;
        for (; place && ranges->items[place - 1].start > range.start; place--)
            ranges->items[place] = ranges->items[place - 1];
        ranges->items[place] = range;
    }
}

// A radix sort: symbol and unwind tables have 10^5 entries, where qsort takes several times longer.
void hp_ranges_sort(hp_ranges *ranges)
{
    if (ranges->count <= FEW) {
        sort_few(ranges);
        return;
    }
    uint64_t varying = 0;
    size_t descents = 0;
    for (size_t i = 1; i < ranges->count; i++) {
        varying |= ranges->items[i].start ^ ranges->items[0].start;
        descents += ranges->items[i].start < ranges->items[i - 1].start;
    }
    if (!descents)
        return;

    HP_AUTO_FREE struct hp_range *spare = hp_realloc(NULL, ranges->count, sizeof(*spare));
    ranges->capacity = ranges->count;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        size_t place[DIGITS + 1] = {0};
        HP_EACH (range, *ranges)
            place[(range->start >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            place[digit] += place[digit - 1];
        HP_EACH (range, *ranges)
            spare[place[(range->start >> shift) % DIGITS]++] = *range;
        struct hp_range *sorted = spare;
        spare = ranges->items;
        ranges->items = sorted;
    }
}

// It has no branch to mispredict, and loads both of the next candidates.
static size_t count_starting_by(const hp_ranges *ranges, uint64_t address)
{
    if (!ranges->count)
        return 0;
    const struct hp_range *low = ranges->items;
    for (size_t left = ranges->count; left > 1;) {
        size_t half = left / 2;
        left -= half;
        hp_prefetch(low + left / 2);
        hp_prefetch(low + half + left / 2);
        low = low[half].start <= address ? low + half : low;
    }
    return low - ranges->items + (low->start <= address);
}

const struct hp_range *hp_ranges_floor(const hp_ranges *ranges, uint64_t address)
{
    size_t count = count_starting_by(ranges, address);
    return count ? &ranges->items[count - 1] : NULL;
}

const struct hp_range *hp_ranges_find(const hp_ranges *ranges, uint64_t address)
{
    const struct hp_range *range = hp_ranges_floor(ranges, address);
    return range && address < range->end ? range : NULL;
}

void hp_ranges_paint(hp_ranges *ranges, struct hp_range range)
{
    if (range.start >= range.end)
        return;
    HP_RESERVE(*ranges, ranges->count + 2);
    struct hp_range *items = ranges->items;
    size_t first = count_starting_by(ranges, range.start);
    size_t last = count_starting_by(ranges, range.end - 1);
    if (first && items[first - 1].end > range.start)
        first--;

    struct hp_range pieces[3];
    size_t count = 0;
    if (first < last && items[first].start < range.start)
        pieces[count++] = (struct hp_range){items[first].start, range.start, items[first].value};
    pieces[count++] = range;
    if (first < last && items[last - 1].end > range.end)
        pieces[count++] = (struct hp_range){range.end, items[last - 1].end, items[last - 1].value};

    memmove(items + first + count, items + last, (ranges->count - last) * sizeof(*items));
    memcpy(items + first, pieces, count * sizeof(*items));
    ranges->count += count - (last - first);
}
