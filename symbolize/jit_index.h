// The lines of a perf map in the order that they were written, and the latest for each address.
// Adding n lines in any order and in any batches takes O(n log n).
#ifndef HP_SYMBOLIZE_JIT_INDEX_H
#define HP_SYMBOLIZE_JIT_INDEX_H

#include "base/ranges.h"
#include "base/string_table.h"

struct hp_jit_line {
    uint64_t start, end;
    uint64_t position; // the bytes that were written before it
    const char *name;
};

// Zero is empty.
struct hp_jit_index {
    struct hp_string_table names;
    HP_VEC(struct hp_jit_line) lines;
    // Each level is disjoint, and covers more lines than the later one that overrides it.
    HP_VEC(struct hp_jit_level {
        hp_ranges ranges; // the value indexes `lines`
        size_t line_count;
    }) levels;
};

// Ignores text that is not `START SIZE name`, and may change it.
void hp_jit_index_add(struct hp_jit_index *index, char *text, uint64_t position);

const struct hp_jit_line *hp_jit_index_find(const struct hp_jit_index *index, uint64_t address);
void hp_jit_index_deinit(struct hp_jit_index *index);

#endif
