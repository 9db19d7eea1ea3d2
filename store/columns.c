#include "store/columns.h"

enum {
    MOST_ROWS = 1 << 26
};

static bool holds_strings(const struct hp_column *column)
{
    return column->type >= HP_COLUMN_INTERNED;
}

typedef HP_VEC(struct hp_column) column_list;

static column_list columns_of(const struct hp_layout *layout)
{
    column_list columns = {0};
    for (size_t i = 0; i < layout->column_count; i++)
        HP_PUSH(columns, layout->columns[i]);
    for (size_t i = 0; i < HP_COUNT(layout->members); i++)
        for (const struct hp_member *member = layout->members[i]; member && member->key; member++)
            HP_PUSH(columns, {member->offset, member->size,
                              member->type == HP_MEMBER_TEXT ? HP_COLUMN_OPTIONAL : HP_COLUMN_PLAIN,
                              member->type == HP_MEMBER_FLAG    ? 2
                              : member->type == HP_MEMBER_WHOLE ? HP_LARGEST_WHOLE + 1
                                                                : 0});
    return columns;
}

// 0 stands for NULL where that is allowed.
static uint64_t string_code(const struct hp_column *column, const char *text,
                            struct hp_string_table *strings)
{
    bool optional = column->type == HP_COLUMN_OPTIONAL;
    return optional && !text ? 0 : hp_string_id(hp_intern(strings, text)) + optional;
}

// A copy of a size that the compiler knows is not a call.
static uint64_t load_field(const void *field, size_t size)
{
    uint64_t wide = 0;
    uint32_t narrow;
    if (size == sizeof(narrow))
        return *(uint32_t *)memcpy(&narrow, field, sizeof(narrow));
    if (size == sizeof(wide))
        return *(uint64_t *)memcpy(&wide, field, sizeof(wide));
    while (size--)
        wide = wide << 8 | ((const uint8_t *)field)[size];
    return wide;
}

// Returns the end of the cells.
static uint8_t *write_cells(struct hp_column column, const char *field, size_t row_size,
                            size_t count, struct hp_string_table *strings, uint8_t *at)
{
    const char *last_text = NULL;
    for (uint64_t row = 0, previous = 0; row < count; row++, field += row_size) {
        uint64_t value = previous;
        if (!holds_strings(&column)) {
            value = load_field(field, column.size);
        } else if (!row || *(const char *const *)(const void *)field != last_text) {
            last_text = *(const char *const *)(const void *)field;
            value = string_code(&column, last_text, strings);
        }
        at = hp_write_varint(at,
                             column.type == HP_COLUMN_PLAIN ? value : hp_zigzag(value - previous));
        previous = value;
    }
    return at;
}

void hp_columns_write(const struct hp_layout *layout, const void *rows, size_t count,
                      struct hp_string_table *strings, hp_bytes *out)
{
    hp_put_varint(out, count);
    HP_AUTO_FREE uint8_t *cells = hp_realloc(NULL, count, HP_VARINT_MOST_BYTES);
    HP_AUTO_VEC column_list columns = columns_of(layout);
    HP_EACH (column, columns) {
        uint8_t *end = count ? write_cells(*column, (const char *)rows + column->offset,
                                           layout->row_size, count, strings, cells)
                             : cells;
        hp_put_block(out, cells, end - cells);
    }
}

static bool set_string(const struct hp_column *column, uint64_t id,
                       struct hp_column_strings *strings, const char **field)
{
    if (column->type == HP_COLUMN_OPTIONAL && !id--)
        return true;
    if (id >= strings->by_id.count)
        return false;
    struct hp_column_string *string = &strings->by_id.items[id];
    if (column->type != HP_COLUMN_OWNED) {
        if (!string->interned)
            string->interned = hp_intern(strings->table, string->text);
        *field = string->interned;
        return true;
    }
    if (__builtin_sub_overflow(strings->owned_budget_bytes, strlen(string->text) + 1,
                               &strings->owned_budget_bytes))
        return false;
    *field = hp_strdup(string->text);
    return true;
}

static bool set_number(const struct hp_column *column, uint64_t value, void *field)
{
    bool fits = column->size == sizeof(value) || !(value >> 8 * column->size);
    if (!fits || (column->limit && value >= column->limit))
        return false;
    memcpy(field, &value, column->size);
    return true;
}

struct hp_error *hp_columns_read(const struct hp_layout *layout, struct hp_cursor bytes,
                                 struct hp_column_strings *strings, void **rows, size_t *count)
{
    uint64_t wanted = hp_take_varint(&bytes);
    if (wanted > bytes.left || wanted > MOST_ROWS)
        return hp_error_create(HP_ERROR_CORRUPT, "too many %s", layout->name);
    *rows = hp_alloc(wanted + 1, layout->row_size);
    *count = wanted;

    HP_AUTO_VEC column_list columns = columns_of(layout);
    HP_EACH (column, columns) {
        bool present = bytes.left, valid = true;
        struct hp_cursor cells = present ? hp_take_block(&bytes) : bytes;
        for (uint64_t row = 0, value = 0; row < wanted && valid; row++) {
            void *field = (char *)*rows + row * layout->row_size + column->offset;
            uint64_t coded = present ? hp_take_varint(&cells) : 0;
            value = column->type == HP_COLUMN_PLAIN ? coded : value + hp_unzigzag(coded);
            valid = holds_strings(column) ? set_string(column, value, strings, field)
                                          : set_number(column, value, field);
        }
        if (!valid || cells.overrun || cells.left || bytes.overrun)
            return hp_error_create(HP_ERROR_CORRUPT, "bad column %td of its %s",
                                   column - columns.items, layout->name);
    }
    return NULL;
}
