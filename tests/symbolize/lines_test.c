// The decoder of line tables, against libdw.
#include "base/files.h"
#include "symbolize/binary.h"
#include "symbolize/index/line_rows.h"
#include "tests/support/random.h"
#include "tests/support/shell.h"

SCRATCH_SUITE(lines);

// The rows as they come back from an index.
struct written {
    struct hp_records records;
    hp_record table;
};

static void check_address(const struct written *written, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *expected = dwarf_getsrc_die(unit, address);
    HP_AUTO_VEC hp_source_lines rows = {0};
    hp_line_rows_find(&written->records, written->table, address, &rows);
    struct hp_source_line row =
        rows.count ? rows.items[rows.count - 1] : (struct hp_source_line){0};
    int line = 0;
    dwarf_lineno(expected, &line);
    const char *file = dwarf_linesrc(expected, NULL, NULL);
    const char *base = file ? hp_basename(file) : "";
    bool is_folder = file && !base[strspn(base, ".")]; // in a damaged table
    if (row.line != (uint32_t)line ||
        (!is_folder && !hp_equal(hp_basename(hp_record_string(&written->records, row.file)), base)))
        cr_assert_fail("at %#lx, libdw has %s:%d", address, file, line);
}

// Returns false if libdw refuses the table.
static bool check_table(struct hp_line_table *table, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    Dwarf_Files *files;
    size_t line_count, file_count;
    if (dwarf_getsrclines(unit, &lines, &line_count) != 0 ||
        dwarf_getsrcfiles(unit, &files, &file_count) != 0)
        return false;
    cr_assert(table->rows.count == line_count && table->files.count == file_count);
    for (size_t i = 0; i < file_count; i++)
        cr_assert_str_eq(hp_line_table_file(table, i), dwarf_filesrc(files, i, NULL, NULL));
    struct written written = {0};
    HP_SCOPED(hp_describer_deinit) struct hp_describer describer = {.records = &written.records};
    written.table = hp_line_rows_write(&describer, unit, 0);
    for (size_t i = 0; i < line_count; i++) {
        Dwarf_Addr address = 0;
        dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
        check_address(&written, unit, address - 1);
        check_address(&written, unit, address);
    }
    hp_records_deinit(&written.records);
    return true;
}

struct tally {
    size_t decoded, declined, rows;
};

// With a seed, a few bytes of the line tables are changed first.
static struct tally check_file(const char *path, uint64_t *seed)
{
    HP_AUTO_FD int fd = hp_open_regular(-1, path);
    Elf *elf = hp_elf_begin(fd);
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(hp_elf_section(elf, ".debug_line", &header), NULL);
    for (uint64_t left = seed ? 1 + random_below(seed, 3) : 0; left--;) {
        size_t place = random_below(seed, random_below(seed, 3) ? data->d_size : 100);
        ((uint8_t *)data->d_buf)[place] = random_below(seed, random_below(seed, 2) ? 256 : 14);
    }
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    struct tally tally = {0};
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        HP_SCOPED(hp_line_table_deinit) struct hp_line_table table = {0};
        bool is_decoded = hp_line_table_decode(&die, HP_LINES_FILES | HP_LINES_ROWS, &table);
        tally.decoded += is_decoded;
        tally.declined += !is_decoded;
        if (!is_decoded && !seed)
            table = hp_line_table_read(&die, HP_LINES_FILES | HP_LINES_ROWS);
        if ((is_decoded || !seed) && check_table(&table, &die))
            tally.rows += table.rows.count;
    }
    dwarf_end(dwarf);
    elf_end(elf);
    return tally;
}

static void build(const char *compiler)
{
    shell_ok("%s -O2 -g -I\"$SOURCE\" \"$WORKLOADS/thirds.c\" -o app", compiler);
}

Test(lines, what_compilers_emit_is_decoded_as_libdw_does)
{
    static const char *const compilers[] = {
        "gcc",
        "gcc -gdwarf-2",
        "gcc -gdwarf-4 -gno-as-loc-support",
        "clang",
        "clang -gdwarf-4",
        "gcc -ffunction-sections -fkeep-inline-functions -Wl,--gc-sections"};
    for (size_t i = 0; i < HP_COUNT(compilers); i++) {
        build(compilers[i]);
        struct tally tally = check_file("app", NULL);
        cr_assert(tally.rows > 20 && !tally.declined, "%s", compilers[i]);
    }
}

Test(lines, an_unusual_table_comes_from_libdw)
{
    build("clang -gdwarf64");
    struct tally tally = check_file("app", NULL);
    cr_assert(tally.rows > 20 && !tally.decoded);
}

Test(lines, a_damaged_table_is_declined_or_read_as_libdw_does)
{
    static const char *const compilers[] = {"gcc", "clang -gdwarf-4"};
    uint64_t seed = 11;
    for (size_t i = 0; i < HP_COUNT(compilers); i++) {
        build(compilers[i]);
        size_t compared = 0, declined = 0;
        for (int round = 0; round < 500; round++) {
            struct tally tally = check_file("app", &seed);
            compared += tally.rows > 0;
            declined += tally.declined;
        }
        cr_assert(compared > 50 && declined > 50, "%zu and %zu", compared, declined);
    }
}
