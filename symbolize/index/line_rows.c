// A table is the record of its blocks' ranges, then the records of its files, in eight bytes each.
// A block is its size and its rows. A row is the distance from the last one, doubled, plus one if
// the file changes; then that file's place in the table; then the change of line.
#include "symbolize/index/line_rows.h"

enum {
    ROWS_IN_BLOCK = 96
};

struct writer {
    struct hp_describer *describer;
    Dwarf_Die *unit;
    HP_VEC(uint64_t) table;
    struct hp_map file_index;
    hp_ranges blocks;
    hp_bytes block;
    size_t block_rows;
    struct hp_line_row last;
};

static void end_block(struct writer *writer)
{
    if (!writer->block_rows)
        return;
    struct hp_records *records = writer->describer->records;
    uint8_t size[HP_VARINT_MOST_BYTES];
    writer->blocks.items[writer->blocks.count - 1].value =
        hp_records_add(records, size, hp_write_varint(size, writer->block.count) - size);
    hp_records_add(records, writer->block.items, writer->block.count);
    writer->block.count = writer->block_rows = 0;
}

static uint64_t place_of_file(struct writer *writer, uint32_t file)
{
    return HP_FIND_OR_PUSH(
        &writer->file_index, file, 0, writer->table,
        file == HP_END_OF_SEQUENCE ? 0 : hp_describe_file(writer->describer, writer->unit, file));
}

// The rows of one address stay in one block.
static void put_row(struct writer *writer, struct hp_line_row row)
{
    uint64_t distance = row.address - writer->last.address;
    if ((distance && writer->block_rows >= ROWS_IN_BLOCK) || distance > INT64_MAX)
        end_block(writer);
    bool is_first = !writer->block_rows++, changes_file = is_first || row.file != writer->last.file;
    if (is_first)
        HP_PUSH(writer->blocks, {.start = row.address});
    hp_put_varint(&writer->block, (is_first ? 0 : distance << 1) | changes_file);
    if (changes_file)
        hp_put_varint(&writer->block, place_of_file(writer, row.file));
    hp_put_varint(&writer->block,
                  hp_zigzag((uint64_t)row.line - (is_first ? 0 : writer->last.line)));
    writer->last = row;
}

static bool says_the_same(struct hp_line_row a, struct hp_line_row b)
{
    return a.file == b.file && a.line == b.line;
}

hp_record hp_line_rows_write(struct hp_describer *describer, Dwarf_Die *unit, uint64_t lowest_vaddr)
{
    HP_SCOPED(hp_line_table_deinit)
    struct hp_line_table table = hp_line_table_read(unit, HP_LINES_ROWS);
    struct writer writer = {.describer = describer, .unit = unit};
    HP_PUSH(writer.table, 0);
    bool last_is_alone = false; // at its address
    HP_EACH (each, table.rows) {
        struct hp_line_row row = *each;
        row.line = row.file == HP_END_OF_SEQUENCE ? 0 : row.line;
        bool ends_address =
            each + 1 == table.rows.items + table.rows.count || each[1].address != row.address;
        bool starts_address = !writer.block_rows || writer.last.address != row.address;
        if (row.address < lowest_vaddr || (!ends_address && says_the_same(row, each[1])) ||
            (starts_address && ends_address && last_is_alone && says_the_same(row, writer.last)))
            continue;
        put_row(&writer, row);
        last_is_alone = starts_address;
    }
    end_block(&writer);
    writer.table.items[0] = hp_records_add_ranges(describer->records, &writer.blocks);
    hp_record record = hp_records_add(describer->records, writer.table.items,
                                      writer.table.count * sizeof(*writer.table.items));
    free(writer.table.items);
    hp_map_deinit(&writer.file_index);
    free(writer.blocks.items);
    free(writer.block.items);
    return record;
}

static hp_record in_table(const struct hp_records *records, hp_record table, uint64_t place)
{
    struct hp_cursor bytes = hp_record_bytes(records, table);
    hp_take_array(&bytes, place, sizeof(uint64_t));
    return hp_take_u64(&bytes);
}

void hp_line_rows_find(const struct hp_records *records, hp_record table, uint64_t elf_vaddr,
                       hp_source_lines *out)
{
    out->count = 0;
    hp_ranges blocks = hp_record_ranges(records, in_table(records, table, 0));
    const struct hp_range *block = hp_ranges_floor(&blocks, elf_vaddr);
    if (!block)
        return;
    struct hp_cursor whole = hp_record_bytes(records, block->value), rows = hp_take_block(&whole);
    struct hp_source_line row = {0};
    for (uint64_t address = block->start; rows.left;) {
        uint64_t head = hp_take_varint(&rows), distance = head >> 1;
        if (distance > elf_vaddr - address)
            break;
        address += distance;
        row.file = head & 1 ? hp_take_varint(&rows) : row.file;
        row.line += hp_unzigzag(hp_take_varint(&rows));
        out->count = distance ? 0 : out->count;
        HP_PUSH(*out, row);
    }
    HP_EACH (found, *out)
        found->file = in_table(records, table, found->file);
}
