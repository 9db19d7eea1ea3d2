// The line table of one unit. libdw allocates each row and sorts them through pointers, which for
// C++ takes most of the time and memory of naming. So the forms that compilers emit are decoded
// here, to the same result, and libdw is asked for the rest.
#ifndef HP_SYMBOLIZE_DWARF_LINES_H
#define HP_SYMBOLIZE_DWARF_LINES_H

#include <elfutils/libdw.h>

#include "base/vec.h"

enum {
    HP_END_OF_SEQUENCE = UINT32_MAX // in place of a file
};

struct hp_line_row {
    uint64_t address;
    uint32_t file, line;
};

typedef HP_VEC(struct hp_line_row) hp_line_rows;

// Zero is empty. It lasts no longer than the unit's Dwarf.
struct hp_line_table {
    hp_line_rows rows; // by address, then ends first, then as they were written
    HP_VEC(struct hp_line_file {
        const char *directory, *name; // `directory` may be NULL
        char *joined;                 // made on first use
    }) files;
};

enum hp_line_parts {
    HP_LINES_FILES = 1,
    HP_LINES_ROWS = 2,
};

// Leaves `table` empty and returns false if the table is unusual or damaged, or the unit is split.
bool hp_line_table_decode(Dwarf_Die *unit, unsigned parts, struct hp_line_table *table);

// As above, or else from libdw. A split unit has only files; its rows are its skeleton's.
struct hp_line_table hp_line_table_read(Dwarf_Die *unit, unsigned parts);
void hp_line_table_deinit(struct hp_line_table *table);

// NULL if there is no such file. The text lasts as long as the table.
const char *hp_line_table_file(struct hp_line_table *table, uint64_t number);

#endif
