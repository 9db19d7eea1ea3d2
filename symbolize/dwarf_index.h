// From an address to its unit and to the chain of inlined calls around it. libdw's own lookups
// miss clang's units and functions in namespaces, so this indexes each level when first needed.
#ifndef HP_SYMBOLIZE_DWARF_INDEX_H
#define HP_SYMBOLIZE_DWARF_INDEX_H

#include <elfutils/libdw.h>

#include "symbolize/dwarf/debug_info.h"

struct hp_dwarf_position {
    Dwarf_Die unit;           // the one with the line table: for split DWARF, the skeleton
    HP_VEC(Dwarf_Die) scopes; // inlined calls, innermost first, then the function; may be empty
};

struct hp_dwarf_index;

// The arguments must outlive the index.
HP_NEVER_NULL struct hp_dwarf_index *hp_dwarf_index_create(struct hp_debug_info *info,
                                                           const struct hp_binary *binary);
void hp_dwarf_index_destroy(struct hp_dwarf_index *index);

// NULL if no unit covers the address. The result lasts until the next call.
struct hp_dwarf_position *hp_dwarf_index_find(struct hp_dwarf_index *index, uint64_t elf_vaddr);

// The function that the source calls there, if the compiler recorded it. The call's own address
// must have been looked up.
bool hp_dwarf_index_callee(struct hp_dwarf_index *index, uint64_t return_vaddr, Dwarf_Die *out);

#endif
