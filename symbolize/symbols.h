// Address-to-function lookup for one binary. One thread per table.
#ifndef HP_SYMBOLIZE_SYMBOLS_H
#define HP_SYMBOLIZE_SYMBOLS_H

#include "symbolize/elf_files.h"

struct hp_symbol {
    uint64_t start;
    const char *name; // as linked; NULL where only the extent is known. Lives as long as the table.
    bool is_stub;     // a PLT stub that leads to `name`
};

struct hp_symbols;

// Reads the fullest symbol table there is; a stripped or damaged file gives an empty one.
// `files` must outlive the table.
HP_NEVER_NULL struct hp_symbols *hp_symbols_create(struct hp_elf_files *files);
void hp_symbols_destroy(struct hp_symbols *symbols);

// Falls back on PLT stubs and unwind ranges. Returns false if nothing covers the address.
bool hp_symbols_find(struct hp_symbols *symbols, uint64_t elf_vaddr, struct hp_symbol *out);

// Why hp_symbols_find() may give no name: false for a stripped file, true for a damaged one.
bool hp_symbols_damaged(const struct hp_symbols *symbols);

#endif
