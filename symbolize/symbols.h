// Address-to-function lookup for one binary. One thread per table.
#ifndef HP_SYMBOLIZE_SYMBOLS_H
#define HP_SYMBOLIZE_SYMBOLS_H

#include "symbolize/elf_files.h"

struct hp_symbol {
    uint64_t start;
    const char *name; // as linked; NULL where only the extent is known. Lives as long as the table.
    bool is_stub;     // a PLT stub that leads to `name`
    uint64_t end;     // for a routine without a size, that of its section
};

struct hp_symbols;

// Reads the fullest symbol table there is; a stripped or damaged file gives an empty one.
// `files` must outlive the table.
HP_NEVER_NULL struct hp_symbols *hp_symbols_create(struct hp_elf_files *files);
void hp_symbols_destroy(struct hp_symbols *symbols);

// Falls back on PLT stubs and unwind ranges. Returns false if nothing covers the address.
bool hp_symbols_find(struct hp_symbols *symbols, uint64_t elf_vaddr, struct hp_symbol *out);

typedef HP_VEC(const char *) hp_symbol_names;

// If several functions share the symbol's code, the names of them all. The caller frees `items`.
hp_symbol_names hp_symbols_twins(const struct hp_symbols *symbols, const struct hp_symbol *symbol);

// Why hp_symbols_find() may give no name: false for a stripped file, true for a damaged one.
bool hp_symbols_damaged(const struct hp_symbols *symbols);

#endif
