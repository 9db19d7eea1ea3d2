// The code that an entry in .eh_frame covers. In a large file to read the entry costs a page fault,
// so those that earlier runs read are taken from the cache.
#ifndef HP_SYMBOLIZE_INDEX_EXTENTS_H
#define HP_SYMBOLIZE_INDEX_EXTENTS_H

#include "symbolize/index/memo.h"
#include "symbolize/unwind_ranges.h"

// `*memo` starts as NULL and is made when first needed. The caller destroys it.
bool hp_extent_at(struct hp_memo **memo, const struct hp_binary *binary,
                  const struct hp_unwind_ranges *entries, uint64_t elf_vaddr, struct hp_range *out);

#endif
