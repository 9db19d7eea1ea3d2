// A unit's line table as records: blocks of rows that are coded as differences, and the address at
// which each block starts.
#ifndef HP_SYMBOLIZE_INDEX_LINE_ROWS_H
#define HP_SYMBOLIZE_INDEX_LINE_ROWS_H

#include "symbolize/index/describer.h"

// Leaves out the rows below `lowest_vaddr`, where linkers put the code that they discard.
hp_record hp_line_rows_write(struct hp_describer *describer, Dwarf_Die *unit,
                             uint64_t lowest_vaddr);

typedef HP_VEC(struct hp_source_line) hp_source_lines;

// Replaces `out` with the rows that the nearest address at or before `elf_vaddr` has. The last of
// them counts, and is zero between sequences. Folded code has a row from each of its functions.
void hp_line_rows_find(const struct hp_records *records, hp_record table, uint64_t elf_vaddr,
                       hp_source_lines *out);

#endif
