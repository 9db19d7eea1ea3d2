// A walk over the entries of DWARF units. libdw takes a lock and decodes an abbreviation anew for
// each attribute that it passes, which is too slow for all the entries of a large library. Here it
// only describes each abbreviation once, and decodes the values that lie in other sections.
#ifndef HP_SYMBOLIZE_DWARF_ENTRIES_H
#define HP_SYMBOLIZE_DWARF_ENTRIES_H

#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/ranges.h"

// The attributes that can be asked for.
enum hp_field {
    HP_FIELD_NAME,
    HP_FIELD_LINKAGE_NAME,
    HP_FIELD_DECLARATION,
    HP_FIELD_DECL_FILE,
    HP_FIELD_DECL_LINE,
    HP_FIELD_CALL_FILE,
    HP_FIELD_CALL_LINE,
    HP_FIELD_ABSTRACT_ORIGIN,
    HP_FIELD_SPECIFICATION,
    HP_FIELD_CALL_ORIGIN,
    HP_FIELD_RETURN_PC,
    HP_FIELD_LOW_PC,
    HP_FIELD_HIGH_PC,
    HP_FIELD_RANGES,
    HP_FIELD_SIBLING,
    HP_FIELD_COUNT
};

// The units that have been looked into. Zero is none. One thread each.
struct hp_units {
    HP_VEC(struct hp_unit *) all; // NULL where one was forgotten
    struct hp_map by_handle;
};

// It lasts as long as its unit.
struct hp_entry {
    struct hp_unit *unit;
    const uint8_t *start, *attributes;
    const struct hp_shape *shape;
    uint32_t tag;
    uint32_t fields; // a bit for each that it has
};

void hp_units_deinit(struct hp_units *units);

// Frees what is kept about the unit of an entry.
void hp_units_forget(struct hp_units *units, Dwarf_Die *die);

// Whatever is damaged or missing makes these return false or NULL.

bool hp_entry_of(struct hp_units *units, Dwarf_Die *die, struct hp_entry *out);

// The entry of the unit that holds `entry`.
Dwarf_Die *hp_entry_unit(const struct hp_entry *entry);

// In its section, as dwarf_offdie() takes it.
uint64_t hp_entry_offset(const struct hp_entry *entry);

static inline bool hp_entry_has(const struct hp_entry *entry, enum hp_field field)
{
    return entry->fields >> field & 1;
}

bool hp_entry_number(const struct hp_entry *entry, enum hp_field field, uint64_t *out);
bool hp_entry_address(const struct hp_entry *entry, enum hp_field field, uint64_t *out);
const char *hp_entry_string(const struct hp_entry *entry, enum hp_field field);
// `out` may be `entry`.
bool hp_entry_follow(const struct hp_entry *entry, enum hp_field field, struct hp_entry *out);

// Replaces `out` with the addresses of the entry's code.
void hp_entry_ranges(const struct hp_entry *entry, hp_ranges *out);

// Goes down from `*scope` to the child that holds `target`. False if that is `target` itself.
bool hp_entry_step_towards(struct hp_entry *scope, const struct hp_entry *target);

// The descendants of an entry, each before its children.
struct hp_descent {
    struct hp_entry entry;
    unsigned depth; // of `entry`; a child's is 1

    // The rest is private.
    bool enters;
};

static inline struct hp_descent hp_descend(const struct hp_entry *root)
{
    return (struct hp_descent){.entry = *root, .enters = true};
}

// Moves on, past the children of the present entry unless hp_descent_enter() was called there.
bool hp_descent_next(struct hp_descent *descent);

static inline void hp_descent_enter(struct hp_descent *descent)
{
    descent->enters = true;
}

#endif
