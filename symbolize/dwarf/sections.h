// Prepares a file's compressed DWARF for libdw. Left to itself, libdw inflates every section with
// zlib, which for libc takes longer than all the rest of a report, and before 0.189 it
// cannot read zstd. What was inflated is kept in the cache, and mapped from there next time.
#ifndef HP_SYMBOLIZE_DWARF_SECTIONS_H
#define HP_SYMBOLIZE_DWARF_SECTIONS_H

#include <gelf.h>

#include "symbolize/cache.h"

// Zero holds nothing.
struct hp_dwarf_sections {
    void *memory;
    size_t size;
    struct hp_mapped_bytes cached;
    char *entry_name;        // NULL unless the sections are whole and worth caching
    hp_cache_words identity; // of the file that they are from
    bool damaged;            // some section could not be inflated
};

enum hp_dwarf_use {
    HP_DWARF_FOR_NAMING,
    HP_DWARF_FOR_UNWINDING
};

// Inflates the sections that the use needs and empties the others. Call it before
// dwarf_begin_elf(), and keep the result until the last use of the DWARF. A section that cannot be
// inflated stays as it is. `fd` is the file that `elf` reads.
struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf, int fd, enum hp_dwarf_use use);
void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections);

#endif
