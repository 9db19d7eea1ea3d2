// Metric names as people type them. Case, spaces, punctuation and perf's `tma_` prefix make no
// difference, so `dram-bound`, `DRAM Bound` and `tma_dram_bound` are all DRAM_Bound.
#ifndef HP_TMA_GUIDE_NAMES_H
#define HP_TMA_GUIDE_NAMES_H

#include <stdbool.h>

#include "base/memory.h"

// What is left of a name without those. The caller frees it.
HP_NEVER_NULL char *hp_name_fold(const char *name);

// Whether a folded name is a whole dotted path, or its last parts.
bool hp_name_ends_path(const char *folded, const char *path);

// What follows the last dot.
const char *hp_name_leaf(const char *path);

#endif
