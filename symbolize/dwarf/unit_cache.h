// What was worked out about the units of one file of DWARF, kept for later runs. It grows by the
// units that samples fall in. One thread each.
#ifndef HP_SYMBOLIZE_DWARF_UNIT_CACHE_H
#define HP_SYMBOLIZE_DWARF_UNIT_CACHE_H

#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "base/map.h"
#include "symbolize/binary.h"
#include "symbolize/dwarf/sections.h"

// A fact may depend on that file and on where the binary has code, but on no dwz or split file.
enum hp_unit_fact {
    HP_FACT_FUNCTIONS, // by the offset of the unit's entry
    HP_FACT_LINES,     // by the offset of the line table
};

// Zero keeps nothing.
struct hp_unit_cache {
    Dwarf *dwarf;
    char *name;
    hp_cache_words key;
    struct hp_mapped_bytes loaded;
    struct hp_map places; // of the facts in `loaded`
    HP_VEC(char) renewed; // `loaded` and the facts added since; empty if there are none
};

// It keeps nothing unless `sections`, which are those of `dwarf`, are cached themselves.
void hp_unit_cache_init(struct hp_unit_cache *cache, Dwarf *dwarf,
                        const struct hp_dwarf_sections *sections, const struct hp_binary *binary);

// Saves what was added.
void hp_unit_cache_deinit(struct hp_unit_cache *cache);

// These ignore a unit of another file, and `cache` may be NULL. A fact's size is a multiple of 8.

// The bytes are aligned to 8 and last as long as the cache. `next` is NULL if the fact is unknown.
struct hp_cursor hp_unit_cache_find(const struct hp_unit_cache *cache, Dwarf_Die *unit,
                                    enum hp_unit_fact fact, uint64_t offset);
void hp_unit_cache_add(struct hp_unit_cache *cache, Dwarf_Die *unit, enum hp_unit_fact fact,
                       uint64_t offset, const void *bytes, size_t size);

#endif
