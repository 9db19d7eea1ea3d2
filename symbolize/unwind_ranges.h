// The entry of each function in .eh_frame, which stripping leaves in place.
#ifndef HP_SYMBOLIZE_UNWIND_RANGES_H
#define HP_SYMBOLIZE_UNWIND_RANGES_H

#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "base/ranges.h"

struct hp_cfi_program {
    struct hp_range extent; // ELF addresses
    Dwarf_CIE common;
    struct hp_cursor code;
    uint64_t next_vaddr; // where the next entry starts, and takes over if the two overlap
};

struct hp_unwind_ranges;

// `elf` may be NULL, and must outlive the result.
HP_NEVER_NULL struct hp_unwind_ranges *hp_unwind_ranges_create(Elf *elf);
void hp_unwind_ranges_destroy(struct hp_unwind_ranges *ranges);

// Any number of threads may ask at once.
bool hp_unwind_ranges_find(const struct hp_unwind_ranges *ranges, uint64_t elf_vaddr,
                           struct hp_cfi_program *out);

#endif
