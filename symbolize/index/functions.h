// A unit's functions as records: where each is, the calls inlined into it, and whom it calls.
#ifndef HP_SYMBOLIZE_INDEX_FUNCTIONS_H
#define HP_SYMBOLIZE_INDEX_FUNCTIONS_H

#include "symbolize/binary.h"
#include "symbolize/index/describer.h"

// Linkers leave the code that they discard at address 0 or -1.
static inline bool hp_is_linked_code(const struct hp_binary *binary, uint64_t start, uint64_t end)
{
    return start > 1 && start < end && hp_binary_has_code_at(binary, start);
}

// Returns a record of ranges. Their values are the records of the functions' bodies, or without
// `with_bodies` the offsets of their entries. `unit` is the entry that has the functions.
hp_record hp_functions_write(struct hp_describer *describer, const struct hp_binary *binary,
                             Dwarf_Die *unit, bool with_bodies);

hp_record hp_body_write(struct hp_describer *describer, const struct hp_binary *binary,
                        Dwarf_Die *function);

// A body, unpacked for look-ups.
struct hp_body {
    hp_record function;
    HP_VEC(struct hp_inline {
        hp_record call;
        uint32_t parent; // an index here plus one; 0 for the function
    }) inlines;
    hp_ranges innermost; // the value indexes `inlines`
    hp_ranges callees;   // the last byte of each call; the value is the record of a function
};

struct hp_body hp_body_read(const struct hp_records *records, hp_record record);
void hp_body_deinit(struct hp_body *body);

#endif
