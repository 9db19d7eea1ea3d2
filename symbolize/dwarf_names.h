// Names and source positions of DWARF entries. Results are interned in `strings`.
#ifndef HP_SYMBOLIZE_DWARF_NAMES_H
#define HP_SYMBOLIZE_DWARF_NAMES_H

#include "profile/profile.h"
#include "symbolize/dwarf/lines.h"

struct hp_dwarf_names {
    struct hp_string_table *strings;
    struct hp_unit_cache *cache;
    struct hp_map paths; // from a line table's file name to the full path's id
    HP_VEC(struct hp_line_table) tables;
    struct hp_map table_index;
};

void hp_dwarf_names_deinit(struct hp_dwarf_names *names);

// The entry that all copies of a function refer to, as a key.
uint64_t hp_dwarf_function_key(Dwarf_Die *die);

// Where the function is defined, and its names if `with_names`.
struct hp_function hp_dwarf_function(struct hp_dwarf_names *names, Dwarf_Die *unit, Dwarf_Die *die,
                                     bool with_names);

// These leave `function` 0.
struct hp_frame hp_dwarf_line_at(struct hp_dwarf_names *names, Dwarf_Die *unit, uint64_t elf_vaddr);
struct hp_frame hp_dwarf_call_site(struct hp_dwarf_names *names, Dwarf_Die *unit,
                                   Dwarf_Die *inlined);

// Folded code has a line from each of its functions. This gives the one that is in `function`.
struct hp_frame hp_dwarf_line_in(struct hp_dwarf_names *names, Dwarf_Die *unit, uint64_t elf_vaddr,
                                 const struct hp_function *function);

#endif
