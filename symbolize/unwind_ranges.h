// The extent of each function according to .eh_frame, which stripping leaves in place.
#ifndef HP_SYMBOLIZE_UNWIND_RANGES_H
#define HP_SYMBOLIZE_UNWIND_RANGES_H

#include <gelf.h>

#include "base/ranges.h"

// Sorted ELF addresses. The caller frees `items`.
hp_ranges hp_unwind_ranges_read(Elf *elf);

#endif
