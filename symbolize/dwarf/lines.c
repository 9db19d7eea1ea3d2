#include "symbolize/dwarf/lines.h"

#include <dwarf.h>

#include "base/cursor.h"
#include "base/text.h"
#include "symbolize/binary.h"

enum {
    OPCODE_BASE = 13,
    MOST_FIELDS = 8,
    USUAL_ROW_BYTES = 4
};

typedef HP_VEC(const char *) directories;

struct header {
    Dwarf_Word offset;
    uint16_t version;
    uint8_t address_size, line_range, opcode_base;
    int8_t line_base;
    struct hp_cursor strings, line_strings;
    struct hp_cursor lists, program;
};

// Empty unless the section is there and ready to read.
static struct hp_cursor section_of(Dwarf_Die *unit, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = hp_elf_section(dwarf_getelf(dwarf_cu_getdwarf(unit->cu)), name, &header);
    Elf_Data *data =
        section && !(header.sh_flags & SHF_COMPRESSED) ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? hp_cursor_over(data->d_buf, data->d_size)
                               : hp_cursor_over(NULL, 0);
}

static struct hp_cursor take_part(struct hp_cursor *whole, uint64_t size)
{
    const void *bytes = hp_take(whole, size);
    return hp_cursor_over(bytes, bytes ? size : 0);
}

static bool is_split(Dwarf_Die *unit)
{
    uint8_t type;
    return dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0 ||
           type == DW_UT_split_compile || type == DW_UT_split_type;
}

static bool read_header(Dwarf_Die *unit, struct header *header)
{
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    Dwarf_Attribute attribute;
    Dwarf_Die same;
    if (is_split(unit) || !dwarf_diecu(unit, &same, &header->address_size, NULL) ||
        dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &header->offset) != 0)
        return false;
    struct hp_cursor section = section_of(unit, ".debug_line");
    hp_take(&section, header->offset);
    uint32_t length = hp_take_u32(&section); // the mark of 64-bit DWARF is beyond any section here
    struct hp_cursor whole = take_part(&section, length);
    header->version = hp_take_u16(&whole);
    if (length == UINT32_MAX || header->version < 2 || header->version > 5 ||
        (header->version == 5 && hp_take_u16(&whole) != header->address_size))
        return false;
    struct hp_cursor head = take_part(&whole, hp_take_u32(&whole));
    if (hp_take_u8(&head) != 1 || (header->version >= 4 && hp_take_u8(&head) != 1))
        return false; // instructions are neither aligned nor bundled on x86
    hp_take_u8(&head);
    header->line_base = (int8_t)hp_take_u8(&head);
    header->line_range = hp_take_u8(&head);
    header->opcode_base = hp_take_u8(&head);
    if (!header->line_range || !header->opcode_base || header->opcode_base > OPCODE_BASE)
        return false;
    const void *counts = hp_take(&head, header->opcode_base - 1);
    header->lists = head;
    header->program = whole;
    return counts && !head.overrun && memcmp(counts, operand_counts, header->opcode_base - 1) == 0;
}

static bool add_file(struct hp_line_table *table, const directories *known, uint64_t directory,
                     const char *name)
{
    if (!name || directory >= known->count)
        return false;
    HP_PUSH(table->files, {*name == '/' ? NULL : known->items[directory], .name = name});
    return true;
}

static bool read_old_lists(Dwarf_Die *unit, struct hp_cursor *lists, struct hp_line_table *table)
{
    Dwarf_Attribute attribute;
    HP_AUTO_VEC directories known = {0};
    HP_PUSH(known, dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)));
    for (const char *directory; *(directory = hp_take_string(lists));)
        HP_PUSH(known, directory);
    HP_PUSH(table->files, {.name = "???"}); // numbers start at 1
    for (const char *name; *(name = hp_take_string(lists));) {
        if (!add_file(table, &known, hp_take_varint(lists), name))
            return false;
        hp_take_varint(lists); // its time and size
        hp_take_varint(lists);
    }
    return true;
}

static const char *string_at(struct hp_cursor strings, uint64_t offset)
{
    hp_take(&strings, offset);
    const char *text = hp_take_string(&strings);
    return strings.overrun ? NULL : text;
}

// Sets whichever of `text` and `number` the form has.
static bool read_field(struct header *header, uint64_t form, const char **text, uint64_t *number)
{
    struct hp_cursor *lists = &header->lists;
    switch (form) {
    case DW_FORM_string:
        *text = hp_take_string(lists);
        return true;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        *text = string_at(form == DW_FORM_strp ? header->strings : header->line_strings,
                          hp_take_u32(lists));
        return true;
    case DW_FORM_udata:
        *number = hp_take_varint(lists);
        return true;
    case DW_FORM_data1:
    case DW_FORM_data2:
        *number = hp_take_uint(lists, form == DW_FORM_data1 ? 1 : 2);
        return true;
    case DW_FORM_data16:
        return hp_take(lists, 16);
    default:
        return false;
    }
}

// One of DWARF 5's two lists: the directories if `table` is NULL, else the files.
static bool read_list(struct header *header, directories *known, struct hp_line_table *table)
{
    struct {
        uint64_t content, form;
    } fields[MOST_FIELDS];
    size_t field_count = hp_take_u8(&header->lists);
    if (field_count > MOST_FIELDS)
        return false;
    for (size_t i = 0; i < field_count; i++) {
        fields[i].content = hp_take_varint(&header->lists);
        fields[i].form = hp_take_varint(&header->lists);
    }
    for (uint64_t left = hp_take_varint(&header->lists); left--;) {
        const char *path = NULL;
        uint64_t directory = UINT64_MAX;
        for (size_t i = 0; i < field_count; i++) {
            const char *text = NULL;
            uint64_t number = UINT64_MAX;
            if (!read_field(header, fields[i].form, &text, &number))
                return false;
            path = fields[i].content == DW_LNCT_path ? text : path;
            directory = fields[i].content == DW_LNCT_directory_index ? number : directory;
        }
        if (!path || header->lists.overrun || (table && !add_file(table, known, directory, path)))
            return false;
        if (!table)
            HP_PUSH(*known, path);
    }
    return true;
}

static bool read_files(Dwarf_Die *unit, struct header *header, struct hp_line_table *table)
{
    HP_AUTO_VEC directories known = {0};
    header->strings = section_of(unit, ".debug_str");
    header->line_strings = section_of(unit, ".debug_line_str");
    bool is_read = header->version < 5
                       ? read_old_lists(unit, &header->lists, table)
                       : read_list(header, &known, NULL) && read_list(header, &known, table);
    return is_read && !header->lists.overrun && !header->lists.left;
}

struct machine {
    uint64_t address, file, line;
    hp_line_rows *rows;
};

static const struct machine at_start = {.file = 1, .line = 1};

static inline bool emit(struct machine *machine)
{
    HP_PUSH(*machine->rows, {machine->address, machine->file, machine->line});
    return machine->file < HP_END_OF_SEQUENCE && machine->line <= INT32_MAX;
}

static bool run_extended(const struct header *header, struct hp_cursor operation,
                         struct machine *machine)
{
    switch (hp_take_u8(&operation)) {
    case DW_LNE_end_sequence:
        HP_PUSH(*machine->rows, {machine->address, HP_END_OF_SEQUENCE, 0});
        machine->address = at_start.address;
        machine->file = at_start.file;
        machine->line = at_start.line;
        break;
    case DW_LNE_set_address:
        machine->address = hp_take_uint(&operation, header->address_size == 4 ? 4 : 8);
        break;
    case DW_LNE_set_discriminator:
        hp_take_varint(&operation);
        break;
    default:
        return false;
    }
    return !operation.overrun && !operation.left;
}

static bool run_standard(const struct header *header, uint8_t opcode, struct hp_cursor *program,
                         struct machine *machine)
{
    switch (opcode) {
    case 0:
        return run_extended(header, take_part(program, hp_take_u8(program)), machine);
    case DW_LNS_copy:
        return emit(machine);
    case DW_LNS_advance_pc: {
        uint64_t distance = hp_take_varint(program);
        machine->address += distance;
        return distance <= UINT32_MAX;
    }
    case DW_LNS_advance_line:
        machine->line += hp_take_signed_varint(program);
        return true;
    case DW_LNS_set_file:
        machine->file = hp_take_varint(program);
        return true;
    case DW_LNS_const_add_pc:
        machine->address += (UINT8_MAX - header->opcode_base) / header->line_range;
        return true;
    case DW_LNS_fixed_advance_pc:
        machine->address += hp_take_u16(program);
        return true;
    case DW_LNS_set_column:
    case DW_LNS_set_isa:
        hp_take_varint(program);
        return true;
    default: // the others set flags
        return true;
    }
}

static bool run(const struct header *header, struct machine *machine)
{
    struct hp_cursor program = header->program;
    bool is_usual = true;
    while (program.left && is_usual) {
        uint8_t opcode = hp_take_u8(&program);
        if (opcode < header->opcode_base) {
            is_usual = run_standard(header, opcode, &program, machine);
            continue;
        }
        opcode -= header->opcode_base;
        machine->address += opcode / header->line_range;
        machine->line += header->line_base + opcode % header->line_range;
        is_usual = emit(machine);
    }
    return is_usual && !program.overrun;
}

static bool precedes(const struct hp_line_row *a, const struct hp_line_row *b)
{
    return a->address != b->address
               ? a->address < b->address
               : a->file == HP_END_OF_SEQUENCE && b->file != HP_END_OF_SEQUENCE;
}

// How many of the sorted `rows` do not come after `row`.
static size_t count_up_to(const struct hp_line_row *rows, size_t count,
                          const struct hp_line_row *row)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (precedes(row, &rows[middle]))
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Merges runs that are in order, each given by its start. Most rows are in their place already, and
// are not touched.
static void merge_runs(struct hp_line_row *rows, const unsigned *starts, size_t count,
                       struct hp_line_row *spare)
{
    if (count < 2)
        return;
    merge_runs(rows, starts, count / 2, spare);
    merge_runs(rows, starts + count / 2, count - count / 2, spare);
    struct hp_line_row *out = rows + starts[0], *right = rows + starts[count / 2];
    out += count_up_to(out, right - out, right);
    const struct hp_line_row *left = spare,
                             *left_end = mempcpy(spare, out, (right - out) * sizeof(*out));
    while (left < left_end)
        *out++ = right < rows + starts[count] && precedes(right, left) ? *right++ : *left++;
}

static void sort_rows(hp_line_rows *rows)
{
    HP_AUTO_VEC hp_index_vec starts = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (!i || precedes(&rows->items[i], &rows->items[i - 1]))
            HP_PUSH(starts, i);
    size_t count = HP_PUSH(starts, rows->count);
    HP_AUTO_FREE struct hp_line_row *spare = hp_realloc(NULL, rows->count + 1, sizeof(*spare));
    merge_runs(rows->items, starts.items, count, spare);
}

static bool read_rows(const struct header *header, struct hp_line_table *table)
{
    struct machine machine = at_start;
    machine.rows = &table->rows;
    HP_RESERVE(table->rows, header->program.left / USUAL_ROW_BYTES);
    if (!run(header, &machine))
        return false;
    sort_rows(&table->rows);
    // Nothing says how far the highest row reaches.
    if (table->rows.count)
        table->rows.items[table->rows.count - 1].file = HP_END_OF_SEQUENCE;
    return true;
}

bool hp_line_table_decode(Dwarf_Die *unit, unsigned parts, struct hp_line_table *table)
{
    struct header header = {0};
    *table = (struct hp_line_table){0};
    if (read_header(unit, &header) &&
        (!(parts & HP_LINES_FILES) || read_files(unit, &header, table)) &&
        (!(parts & HP_LINES_ROWS) || read_rows(&header, table)))
        return true;
    hp_line_table_deinit(table);
    return false;
}

static struct hp_line_row row_from_libdw(Dwarf_Line *line)
{
    Dwarf_Addr address = 0;
    Dwarf_Files *files;
    size_t file = 0;
    int number = 0;
    bool is_end = true;
    dwarf_lineaddr(line, &address);
    dwarf_lineno(line, &number);
    dwarf_lineendsequence(line, &is_end);
    if (dwarf_line_file(line, &files, &file) != 0)
        file = HP_END_OF_SEQUENCE - 1;
    return (struct hp_line_row){address, is_end ? HP_END_OF_SEQUENCE : file, number};
}

struct hp_line_table hp_line_table_read(Dwarf_Die *unit, unsigned parts)
{
    struct hp_line_table table;
    Dwarf_Files *files;
    Dwarf_Lines *lines;
    size_t count;
    if (hp_line_table_decode(unit, parts, &table))
        return table;
    if (parts & HP_LINES_ROWS && !is_split(unit) && dwarf_getsrclines(unit, &lines, &count) == 0)
        for (size_t i = 0; i < count; i++)
            HP_PUSH(table.rows, row_from_libdw(dwarf_onesrcline(lines, i)));
    if (parts & HP_LINES_FILES && dwarf_getsrcfiles(unit, &files, &count) == 0)
        for (size_t i = 0; i < count; i++)
            HP_PUSH(table.files, {.name = dwarf_filesrc(files, i, NULL, NULL)});
    return table;
}

void hp_line_table_deinit(struct hp_line_table *table)
{
    HP_EACH (file, table->files)
        free(file->joined);
    free(table->files.items);
    free(table->rows.items);
    *table = (struct hp_line_table){0};
}

const char *hp_line_table_file(struct hp_line_table *table, uint64_t number)
{
    if (number >= table->files.count)
        return NULL;
    struct hp_line_file *file = &table->files.items[number];
    if (file->directory && !file->joined)
        file->joined = hp_format("%s/%s", file->directory, file->name);
    return file->directory ? file->joined : file->name;
}
