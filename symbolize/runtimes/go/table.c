// The layouts are those of Go's runtime/symtab.go and runtime/runtime2.go.
#include "symbolize/runtimes/go/table.h"

#include "base/memory.h"

static const uint32_t magic_1_18 = 0xfffffff0, magic_1_20 = 0xfffffff1;

// The 32-bit words of a function's record.
enum {
    WORD_NAME = 1,
    WORD_STACK = 4,
    WORD_FILE,
    WORD_LINE,
    WORD_PC_TABLES,
    WORD_UNIT,
    WORD_FIRST_LINE, // from 1.20; a word of flags follows, then tables by address, then data
};

enum {
    FLAG_TOP_FRAME = 1 << 8,
    FLAG_WRITES_SP = 2 << 8,
    PC_TABLE_INLINED = 2,
    DATA_INLINED = 3,
    // The 64-bit words of the module's data. Releases keep adding some before the base of the
    // functions' data, so that is looked for.
    MODULE_TEXT = 22,
    MODULE_FIRST_BASE = 38,
    MODULE_WORDS = 48,
    TRIED_TREES = 32,
};

struct hp_go_table {
    Elf *elf;
    bool is_1_20, looked_for_data;
    uint64_t count, text;
    struct hp_cursor names, units, files, values, functions;
    struct hp_cursor module, data; // empty if they were not found
};

static struct hp_cursor from(struct hp_cursor bytes, uint64_t offset)
{
    hp_take(&bytes, offset);
    return bytes;
}

static uint32_t word32(struct hp_cursor bytes, uint64_t index)
{
    hp_take_array(&bytes, index, 4);
    return hp_take_u32(&bytes);
}

static uint64_t word64(struct hp_cursor bytes, uint64_t index)
{
    hp_take_array(&bytes, index, 8);
    return hp_take_u64(&bytes);
}

static const char *string_at(struct hp_cursor bytes, uint64_t offset)
{
    hp_take(&bytes, offset);
    return hp_take_string(&bytes);
}

static struct hp_cursor contents(Elf_Scn *section)
{
    Elf_Data *data = elf_rawdata(section, NULL);
    return data && data->d_buf ? hp_cursor_over(data->d_buf, data->d_size) : (struct hp_cursor){0};
}

// From an address to the end of its section.
static struct hp_cursor bytes_at(Elf *elf, uint64_t elf_vaddr)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
            header.sh_flags & SHF_ALLOC && elf_vaddr - header.sh_addr < header.sh_size)
            return from(contents(section), elf_vaddr - header.sh_addr);
    return (struct hp_cursor){0};
}

bool hp_elf_is_go(Elf *elf)
{
    GElf_Shdr header;
    return hp_elf_section(elf, ".go.buildinfo", &header);
}

// An external linker merges the table into another section.
static struct hp_cursor find_table(Elf *elf, uint64_t *elf_vaddr)
{
    static const char *const sections[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    const uint32_t for_x86_64 = 0x08010000;
    GElf_Shdr header;
    for (size_t i = 0; i < HP_COUNT(sections); i++) {
        struct hp_cursor bytes = contents(hp_elf_section(elf, sections[i], &header));
        for (uint64_t offset = 0; bytes.left; hp_take(&bytes, 8), offset += 8) {
            uint32_t magic = word32(bytes, 0);
            if ((magic == magic_1_18 || magic == magic_1_20) && word32(bytes, 1) == for_x86_64) {
                *elf_vaddr = header.sh_addr + offset;
                return bytes;
            }
        }
    }
    return (struct hp_cursor){0};
}

// It begins with pointers to the table and to its names.
static struct hp_cursor find_module(Elf *elf, uint64_t table_vaddr, uint64_t names_vaddr)
{
    static const char *const sections[] = {".go.module", ".noptrdata", ".data"};
    const uint64_t wanted[] = {table_vaddr, names_vaddr};
    GElf_Shdr header;
    for (size_t i = 0; i < HP_COUNT(sections); i++) {
        struct hp_cursor bytes = contents(hp_elf_section(elf, sections[i], &header));
        const uint8_t *found =
            bytes.left ? memmem(bytes.next, bytes.left, wanted, sizeof(wanted)) : NULL;
        if (found)
            return from(bytes, found - bytes.next);
    }
    return (struct hp_cursor){0};
}

struct hp_go_table *hp_go_table_create(Elf *elf)
{
    uint64_t vaddr = 0;
    struct hp_cursor bytes = hp_elf_is_go(elf) ? find_table(elf, &vaddr) : (struct hp_cursor){0};
    if (!bytes.left)
        return NULL;
    struct hp_go_table table = {.elf = elf,
                                .is_1_20 = word32(bytes, 0) == magic_1_20,
                                .count = word64(bytes, 1),
                                .names = from(bytes, word64(bytes, 4)),
                                .units = from(bytes, word64(bytes, 5)),
                                .files = from(bytes, word64(bytes, 6)),
                                .values = from(bytes, word64(bytes, 7)),
                                .functions = from(bytes, word64(bytes, 8)),
                                .module = find_module(elf, vaddr, vaddr + word64(bytes, 4))};
    // From 1.26 only the module says where the code begins.
    table.text = table.module.left ? word64(table.module, MODULE_TEXT) : word64(bytes, 3);
    return table.text && table.count && table.count < table.functions.left / 8
               ? hp_memdup(&table, sizeof(table))
               : NULL;
}

void hp_go_table_destroy(struct hp_go_table *table)
{
    free(table);
}

static uint32_t flags_word(const struct hp_go_table *table)
{
    return WORD_FIRST_LINE + table->is_1_20;
}

static struct hp_go_function function_of(const struct hp_go_table *table, uint64_t index)
{
    struct hp_cursor record = from(table->functions, word32(table->functions, 2 * index + 1));
    uint32_t flags = word32(record, flags_word(table));
    return (struct hp_go_function){table->text + word32(table->functions, 2 * index),
                                   table->text + word32(table->functions, 2 * index + 2),
                                   string_at(table->names, word32(record, WORD_NAME)),
                                   flags & FLAG_TOP_FRAME,
                                   flags & FLAG_WRITES_SP,
                                   record};
}

bool hp_go_function_at(const struct hp_go_table *table, uint64_t elf_vaddr,
                       struct hp_go_function *out)
{
    if (!table)
        return false;
    uint64_t low = 0;
    for (uint64_t high = table->count; high - low > 1;) {
        uint64_t middle = (low + high) / 2;
        *(table->text + word32(table->functions, 2 * middle) <= elf_vaddr ? &low : &high) = middle;
    }
    *out = function_of(table, low);
    return out->start <= elf_vaddr && elf_vaddr < out->end && *out->name &&
           table->text + word32(out->record, 0) == out->start;
}

// A table by address is pairs of a change of the value, in zigzag code, and the bytes that it holds
// for. Returns -1 where there is none.
static int32_t value_at(const struct hp_go_table *table, const struct hp_go_function *function,
                        uint32_t offset, uint64_t elf_vaddr)
{
    struct hp_cursor pairs = from(table->values, offset);
    uint32_t value = UINT32_MAX;
    for (uint64_t end = function->start; offset;) {
        uint32_t change = hp_take_varint(&pairs);
        if (!change && end != function->start)
            break;
        value += change >> 1 ^ -(change & 1);
        end += hp_take_varint(&pairs);
        if (pairs.overrun)
            break;
        if (elf_vaddr < end)
            return value;
    }
    return -1;
}

int32_t hp_go_frame_bytes(const struct hp_go_table *table, const struct hp_go_function *function,
                          uint64_t elf_vaddr)
{
    return value_at(table, function, word32(function->record, WORD_STACK), elf_vaddr);
}

struct inlined_call {
    const char *name;
    uint64_t call_vaddr; // an instruction that has the position of the call
    uint32_t first_line;
};

// UINT32_MAX if nothing was inlined.
static uint32_t tree_offset(const struct hp_go_table *table, const struct hp_go_function *function)
{
    uint64_t flags = flags_word(table), tables = word32(function->record, WORD_PC_TABLES);
    return tables > PC_TABLE_INLINED && word32(function->record, flags) >> 24 > DATA_INLINED
               ? word32(function->record, flags + 1 + tables + DATA_INLINED)
               : UINT32_MAX;
}

static bool read_call(const struct hp_go_table *table, const struct hp_go_function *function,
                      uint64_t index, struct inlined_call *out)
{
    struct hp_cursor call =
        from(table->data, tree_offset(table, function) + index * (table->is_1_20 ? 16 : 20));
    uint32_t name = word32(call, table->is_1_20 ? 1 : 3);
    *out = (struct inlined_call){string_at(table->names, name),
                                 function->start + word32(call, table->is_1_20 ? 2 : 4),
                                 table->is_1_20 ? word32(call, 3) : 0};
    return name && *out->name && !*string_at(table->names, name - 1) &&
           out->call_vaddr < function->end;
}

static bool trees_make_sense(const struct hp_go_table *table)
{
    struct inlined_call call;
    for (uint64_t i = 0, tried = 0; i < table->count && tried < TRIED_TREES; i++) {
        struct hp_go_function function = function_of(table, i);
        if (tree_offset(table, &function) == UINT32_MAX)
            continue;
        if (!read_call(table, &function, 0, &call))
            return false;
        tried++;
    }
    return true;
}

static void find_data(struct hp_go_table *table)
{
    table->looked_for_data = true;
    for (size_t word = MODULE_FIRST_BASE; word < MODULE_WORDS; word++) {
        table->data = bytes_at(table->elf, word64(table->module, word));
        if (trees_make_sense(table))
            return;
    }
    table->data = (struct hp_cursor){0};
}

static struct hp_go_frame position_at(const struct hp_go_table *table,
                                      const struct hp_go_function *function, uint64_t elf_vaddr)
{
    int32_t file = value_at(table, function, word32(function->record, WORD_FILE), elf_vaddr),
            line = value_at(table, function, word32(function->record, WORD_LINE), elf_vaddr);
    uint64_t entry = (uint64_t)word32(function->record, WORD_UNIT) + (uint32_t)file;
    if (file < 0 || line < 0 || entry >= table->units.left / 4)
        return (struct hp_go_frame){function->name, "", 0, 0};
    return (struct hp_go_frame){function->name,
                                string_at(table->files, word32(table->units, entry)), line, 0};
}

size_t hp_go_frames_at(struct hp_go_table *table, uint64_t elf_vaddr,
                       struct hp_go_frame out[HP_GO_MOST_INLINED])
{
    struct hp_go_function function;
    if (!hp_go_function_at(table, elf_vaddr, &function))
        return 0;
    if (!table->looked_for_data)
        find_data(table);
    uint32_t indices = tree_offset(table, &function) == UINT32_MAX
                           ? 0
                           : word32(function.record, flags_word(table) + 1 + PC_TABLE_INLINED);
    size_t count = 0;
    for (int32_t index; (index = value_at(table, &function, indices, elf_vaddr)) >= 0;) {
        struct inlined_call call;
        if (count == HP_GO_MOST_INLINED - 1 || !read_call(table, &function, index, &call)) {
            out[0] = (struct hp_go_frame){function.name, "", 0, 0}; // the line would be a callee's
            return 1;
        }
        out[count] = position_at(table, &function, elf_vaddr);
        out[count].name = call.name;
        out[count++].first_line = call.first_line;
        elf_vaddr = call.call_vaddr;
    }
    out[count] = position_at(table, &function, elf_vaddr);
    out[count].first_line = table->is_1_20 ? word32(function.record, WORD_FIRST_LINE)
                                           : position_at(table, &function, function.start).line;
    return count + 1;
}
