#include "report/text/table.h"

#include "base/text.h"

// Each cell ends where the format up to there does, so a '|' in an argument stays text.
void hp_table_add(struct hp_table *table, enum hp_ink ink, const char *format, ...)
{
    for (size_t end = 0, start = 0; !end || format[end - 1]; end++) {
        end += strcspn(format + end, "|");
        HP_AUTO_FREE char *part = hp_strndup(format, end);
        va_list arguments;
        va_start(arguments, format);
        HP_AUTO_FREE char *text = hp_vformat(part, arguments);
        va_end(arguments);
        HP_PUSH(table->cells, {hp_text_printable(text + start), ink});
        start = strlen(text) + 1;
    }
}

void hp_table_write(const struct hp_table *table, struct hp_view *view)
{
    FILE *out = view->out;
    size_t columns = strlen(table->alignment);
    if (!columns || !table->cells.count)
        return;
    size_t count = columns * (1 + hp_view_room(view, table->name ? table->name : "rows",
                                               table->cells.count / columns - 1));
    HP_AUTO_FREE int *widths = hp_alloc(columns, sizeof(*widths));
    for (size_t i = 0; i < count; i++)
        widths[i % columns] =
            HP_MAX(widths[i % columns], hp_text_width(table->cells.items[i].text));

    int spaces = 0; // owed before the next text, so that no line ends in them
    for (size_t i = 0; i < count; i++) {
        const struct hp_table_cell *cell = &table->cells.items[i];
        size_t column = i % columns;
        int padding = widths[column] - hp_text_width(cell->text);
        bool right = table->alignment[column] == 'r';
        spaces += (widths[column] ? 2 : 0) + (right ? padding : 0);
        if (*cell->text) {
            fprintf(out, "%*s", spaces, "");
            hp_ink_print(view, cell->ink, "%s", cell->text);
            spaces = 0;
        }
        spaces += right ? 0 : padding;
        if (column + 1 == columns) {
            fputc('\n', out);
            spaces = 0;
        }
    }
}

void hp_table_deinit(struct hp_table *table)
{
    HP_EACH (cell, table->cells)
        free(cell->text);
    free(table->cells.items);
}
