// A text table whose columns are as wide as their contents.
#ifndef HP_REPORT_TEXT_TABLE_H
#define HP_REPORT_TEXT_TABLE_H

#include "report/text/style.h"

struct hp_table {
    const char *alignment; // a letter per column: l or r
    HP_VEC(struct hp_table_cell {
        char *text;
        enum hp_ink ink;
    }) cells;
    const char *name; // of the list, for the view; may be NULL
};

// The alignment of up to 24 columns of figures, and one of text.
static inline const char *hp_table_right_then_left(size_t figures)
{
    static const char most[] = "rrrrrrrrrrrrrrrrrrrrrrrrl";
    return most + sizeof(most) - 2 - figures;
}

// Adds a cell for each part of the format between '|'s. Cells fill rows from the left, and are made
// printable.
HP_PRINTF(3) void hp_table_add(struct hp_table *table, enum hp_ink ink, const char *format, ...);

// With a first row of `titles`, which are separated by '|'.
static inline struct hp_table hp_table_titled(const char *alignment, const char *titles)
{
    struct hp_table table = {.alignment = alignment};
    hp_table_add(&table, HP_INK_DIM, titles, NULL);
    return table;
}

// Writes the title row and as many more as the view has room for.
void hp_table_write(const struct hp_table *table, struct hp_view *view);
void hp_table_deinit(struct hp_table *table);

#endif
