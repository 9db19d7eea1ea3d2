// Prepares a file's compressed DWARF for libdw. Left to itself, libdw inflates every section with
// zlib, which for libc takes longer than all the rest of a report, and before 0.189 it
// cannot read zstd.
#ifndef HP_SYMBOLIZE_DWARF_SECTIONS_H
#define HP_SYMBOLIZE_DWARF_SECTIONS_H

#include <gelf.h>
#include <stdbool.h>

// Zero holds nothing.
struct hp_dwarf_sections {
    void *memory;
    size_t size;
    bool damaged; // some section could not be inflated
};

enum hp_dwarf_use {
    HP_DWARF_FOR_NAMING,
    HP_DWARF_FOR_UNWINDING
};

// The bytes of the sections that the use needs, once they are inflated.
uint64_t hp_dwarf_sections_size(Elf *elf, int fd, enum hp_dwarf_use use);

// Inflates the sections that the use needs and empties the others. Call it before
// dwarf_begin_elf(), and keep the result until the last use of the DWARF. A section that cannot be
// inflated stays as it is. `fd` is the file that `elf` reads.
struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf, int fd, enum hp_dwarf_use use);
void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections);

#endif
