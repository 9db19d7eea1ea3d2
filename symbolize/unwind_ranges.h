// The extent of each function according to .eh_frame, which stripping leaves in place.
#ifndef HP_SYMBOLIZE_UNWIND_RANGES_H
#define HP_SYMBOLIZE_UNWIND_RANGES_H

#include <gelf.h>
#include <stdbool.h>

#include "base/ranges.h"

struct hp_unwind_ranges;

// `elf` may be NULL, and must outlive the result.
HP_NEVER_NULL struct hp_unwind_ranges *hp_unwind_ranges_create(Elf *elf);
void hp_unwind_ranges_destroy(struct hp_unwind_ranges *ranges);

bool hp_unwind_ranges_find(struct hp_unwind_ranges *ranges, uint64_t elf_vaddr,
                           struct hp_range *out);

#endif
