#include "symbolize/jit_index.h"

#include <ctype.h>

#include "base/text.h"

enum {
    FIRST_LEVEL_LINES = 256 // so few can be painted in place
};

// Takes both. Where they overlap, `over` wins.
static hp_ranges overlay(hp_ranges under, hp_ranges over)
{
    hp_ranges both = {0};
    HP_RESERVE(both, under.count + over.count);
    size_t next = 0;
    for (size_t i = 0; i <= over.count; i++) {
        uint64_t gap_start = i ? over.items[i - 1].end : 0,
                 gap_end = i < over.count ? over.items[i].start : UINT64_MAX;
        for (; next < under.count && under.items[next].start < gap_end; next++) {
            struct hp_range old = under.items[next], seen = {HP_MAX(old.start, gap_start),
                                                             HP_MIN(old.end, gap_end), old.value};
            if (seen.start < seen.end)
                HP_PUSH(both, seen);
            if (old.end > gap_end)
                break;
        }
        if (i < over.count)
            HP_PUSH(both, over.items[i]);
    }
    free(under.items);
    free(over.items);
    return both;
}

static void merge_equal_levels(struct hp_jit_index *index)
{
    while (index->levels.count > 1) {
        struct hp_jit_level *last = &index->levels.items[index->levels.count - 1],
                            *before = last - 1;
        if (before->line_count > last->line_count)
            return;
        *before = (struct hp_jit_level){overlay(before->ranges, last->ranges),
                                        before->line_count + last->line_count};
        index->levels.count--;
    }
}

void hp_jit_index_add(struct hp_jit_index *index, char *text, uint64_t position)
{
    static const char byte_order_mark[] = "\uFEFF";
    char *size_text, *name;
    uint64_t start =
        strtoull(text + (hp_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0),
                 &size_text, 16);
    uint64_t size = strtoull(size_text, &name, 16);
    if (!isspace((unsigned char)*size_text) || name == size_text ||
        !isspace((unsigned char)*name) || !*(name = hp_trim(name)))
        return;
    size_t line =
        HP_PUSH(index->lines, {start, start + size, position, hp_intern(&index->names, name)});
    if (line % FIRST_LEVEL_LINES == 0) {
        merge_equal_levels(index);
        HP_PUSH(index->levels, {.line_count = 0});
    }
    struct hp_jit_level *level = &index->levels.items[index->levels.count - 1];
    hp_ranges_paint(&level->ranges, (struct hp_range){start, start + size, line});
    level->line_count++;
}

const struct hp_jit_line *hp_jit_index_find(const struct hp_jit_index *index, uint64_t address)
{
    for (size_t i = index->levels.count; i--;) {
        const struct hp_range *range = hp_ranges_find(&index->levels.items[i].ranges, address);
        if (range)
            return &index->lines.items[range->value];
    }
    return NULL;
}

void hp_jit_index_deinit(struct hp_jit_index *index)
{
    HP_EACH (level, index->levels)
        free(level->ranges.items);
    free(index->levels.items);
    free(index->lines.items);
    hp_string_table_deinit(&index->names);
}
