// From an address to its line and to the inlined calls around it. Every answer is read from
// records, which are made from DWARF as they are needed and kept in the cache. DWARF is opened
// only for one that is missing. One thread each.
#ifndef HP_SYMBOLIZE_INDEX_DWARF_INDEX_H
#define HP_SYMBOLIZE_INDEX_DWARF_INDEX_H

#include "symbolize/dwarf/debug_info.h"
#include "symbolize/index/line_rows.h"

struct hp_dwarf_position {
    hp_source_lines lines;                // see hp_line_rows_find()
    HP_VEC(struct hp_inlined_call) calls; // innermost first
    hp_record function;                   // may be none
    hp_record callee; // what the source calls, if a call ends with this byte and that was recorded
};

struct hp_dwarf_index;

// `info` must outlive the index.
HP_NEVER_NULL struct hp_dwarf_index *hp_dwarf_index_create(struct hp_debug_info *info);

// Saves what is new. It first completes the index if inflating again would be felt.
void hp_dwarf_index_destroy(struct hp_dwarf_index *index);

// A compressed section can only be inflated whole. So if one was, the functions that no sample fell
// in are indexed too, or each later run would inflate it for one of them. This does a few, and
// returns whether any are left.
bool hp_dwarf_index_complete_some(struct hp_dwarf_index *index);

// NULL if no unit covers the address. The result lasts until the next call.
const struct hp_dwarf_position *hp_dwarf_index_find(struct hp_dwarf_index *index,
                                                    uint64_t elf_vaddr);

const struct hp_records *hp_dwarf_index_records(const struct hp_dwarf_index *index);

#endif
