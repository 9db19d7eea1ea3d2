// The symbols of a binary's code in order of address, from the fullest table there is. The order of
// a large table is kept in the cache; its names stay in the file.
#ifndef HP_SYMBOLIZE_INDEX_SYMBOL_TABLE_H
#define HP_SYMBOLIZE_INDEX_SYMBOL_TABLE_H

#include "symbolize/elf_files.h"
#include "symbolize/index/entry.h"

struct hp_symbol_entry {
    uint32_t name;
    uint32_t next_alias; // another name for the same address, plus one
    uint8_t source, binding, type;
    uint8_t sized; // assembly labels have no size, and reach to the next symbol
};

struct hp_symbol_table {
    hp_ranges ranges; // the value indexes `entries`
    HP_VEC(struct hp_symbol_entry) entries;
    bool damaged;

    // The rest is private.
    struct hp_symbol_source {
        Elf *elf;
        Elf_Data *symbols, *names;
        bool is_complete;
    } sources[2];
    size_t source_count;
    struct hp_cache_entry cached;
    bool is_mapped;
};

// A stripped or damaged file gives an empty one. `files` must outlive it.
void hp_symbol_table_init(struct hp_symbol_table *table, struct hp_elf_files *files);
void hp_symbol_table_deinit(struct hp_symbol_table *table);

// Adds more ranges for its entries. It does nothing to a table that is large enough to be cached.
void hp_symbol_table_extend(struct hp_symbol_table *table, const hp_ranges *more);

const char *hp_symbol_table_name(const struct hp_symbol_table *table,
                                 const struct hp_symbol_entry *entry);

#endif
