// Prepares a file's compressed DWARF for libdw. Left to itself, libdw inflates every section with
// zlib, which for libc takes longer than all the rest of a report.
#ifndef HP_SYMBOLIZE_DWARF_SECTIONS_H
#define HP_SYMBOLIZE_DWARF_SECTIONS_H

#include <gelf.h>

// Zero holds nothing.
struct hp_dwarf_sections {
    void *memory;
    size_t size;
};

// Inflates the sections that naming reads and empties those that it does not. Call it before
// dwarf_begin_elf(), and keep the result until the last use of the DWARF. A section that cannot be
// inflated stays as it is.
struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf);
void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections);

#endif
