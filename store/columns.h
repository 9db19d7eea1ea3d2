// Arrays of structs as columns of varints, which compress well and can gain fields later.
#ifndef HP_STORE_COLUMNS_H
#define HP_STORE_COLUMNS_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/members.h"

enum hp_column_type {
    HP_COLUMN_PLAIN,    // the bits of the field
    HP_COLUMN_DELTA,    // its difference from the row before
    HP_COLUMN_INTERNED, // a string of a profile
    HP_COLUMN_OWNED,    // a string that its struct frees
    HP_COLUMN_OPTIONAL, // an interned string, or NULL
};

struct hp_column {
    size_t offset, size;
    enum hp_column_type type;
    uint64_t limit; // unless it is 0, values are less than this
};

#define HP_COLUMN(row, field, coding, ...)                                                         \
    {                                                                                              \
        .offset = offsetof(struct row, field), .size = sizeof(((struct row *)0)->field),           \
        .type = HP_COLUMN_##coding, __VA_ARGS__                                                    \
    }

struct hp_layout {
    const char *name;
    size_t row_size;
    const struct hp_column *columns;
    size_t column_count;
    const struct hp_member *members[2]; // further columns, after those; each list may be NULL
};

// Appends a table to `out`. Strings are written as their ids in `strings`.
void hp_columns_write(const struct hp_layout *layout, const void *rows, size_t count,
                      struct hp_string_table *strings, hp_bytes *out);

struct hp_column_string {
    const char *text, *interned;
};

// The strings that tables refer to.
struct hp_column_strings {
    HP_VEC(struct hp_column_string) by_id;
    struct hp_string_table *table; // receives the interned ones
    size_t owned_budget_bytes;     // how much may still be copied
};

// Columns that `bytes` lacks are zero or "", and those that `layout` lacks are skipped. The caller
// owns `*rows` and their strings, even after a failure.
HP_MUST_USE struct hp_error *hp_columns_read(const struct hp_layout *layout, struct hp_cursor bytes,
                                             struct hp_column_strings *strings, void **rows,
                                             size_t *count);

#endif
