// Address ranges with a value each, found by bisection.
#ifndef HP_BASE_RANGES_H
#define HP_BASE_RANGES_H

#include <stdint.h>

#include "base/vec.h"

struct hp_range {
    uint64_t start, end; // `end` is exclusive
    uint64_t value;
};

typedef HP_VEC(struct hp_range) hp_ranges;

// Orders by start, keeping the order of equals.
void hp_ranges_sort(hp_ranges *ranges);

// The functions below need sorted ranges.

// The last range that starts at or before `address`, or NULL.
const struct hp_range *hp_ranges_floor(const hp_ranges *ranges, uint64_t address);

// That range, if it contains `address`; else NULL.
const struct hp_range *hp_ranges_find(const hp_ranges *ranges, uint64_t address);

// Inserts `range`, cutting away what it covers of others, as mmap does. Keeps ranges disjoint.
void hp_ranges_paint(hp_ranges *ranges, struct hp_range range);

#endif
