// Makes records of the names and source positions of DWARF entries. One thread each.
#ifndef HP_SYMBOLIZE_INDEX_DESCRIBER_H
#define HP_SYMBOLIZE_INDEX_DESCRIBER_H

#include "symbolize/dwarf/entries.h"
#include "symbolize/dwarf/lines.h"
#include "symbolize/index/records.h"

struct hp_source_line {
    hp_record file; // a string
    uint32_t line;
};

struct hp_source_function {
    hp_record name;              // a string; none if it was in a file that is missing
    bool is_symbol;              // `name` has yet to be demangled
    struct hp_source_line start; // of its definition
};

struct hp_inlined_call {
    hp_record function;
    struct hp_source_line site;
    bool has_callers_declaration;
};

struct hp_source_function hp_record_function(const struct hp_records *records, hp_record record);
struct hp_inlined_call hp_record_call(const struct hp_records *records, hp_record record);

// Set `records`, and leave the rest zero.
struct hp_describer {
    struct hp_records *records;
    struct hp_units units;
    HP_VEC(struct hp_line_table) tables; // only their files
    struct hp_map table_index;

    // These are of the present unit. Nothing that was described for one unit is reused for the
    // next, so that a record does not depend on which units were sampled first.
    const Dwarf_CU *unit;
    const char *directory;
    HP_VEC(struct hp_described_function {
        hp_record record;
        const void *declaration; // the entry that all its copies refer to
    }) functions;
    struct hp_map function_index, paths;
};

void hp_describer_deinit(struct hp_describer *describer);

// `unit` is the one with the line table: for split DWARF, the skeleton.
void hp_describer_begin_unit(struct hp_describer *describer, Dwarf_Die *unit);

// The full path of a file in the line table of `unit`.
hp_record hp_describe_file(struct hp_describer *describer, Dwarf_Die *unit, uint64_t number);

// `entry` defines or declares the function, or is an inlined call of it.
struct hp_described_function hp_describe_function(struct hp_describer *describer,
                                                  const struct hp_entry *entry);

hp_record hp_describe_inlined(struct hp_describer *describer, const struct hp_entry *inlined,
                              struct hp_described_function function,
                              struct hp_described_function caller);

#endif
