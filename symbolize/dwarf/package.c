#include "symbolize/dwarf/package.h"

#include <dwarf.h>
#include <elfutils/version.h>
#include <sys/mman.h>

#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "symbolize/binary.h"

struct section {
    const char *name;
    struct hp_cursor contents;
};

struct hp_unpacked_unit {
    hp_bytes image; // of the file with the new skeleton
    Elf *elf;
    Dwarf *dwarf;
};

#if !_ELFUTILS_PREREQ(0, 188)
#define DW_SECT_INFO 1
#define DW_SECT_ABBREV 3
#define DW_SECT_LINE 4
#define DW_SECT_STR_OFFSETS 6
#define DW_SECT_RNGLISTS 8
#endif

enum part {
    PART_INFO,
    PART_ABBREV,
    PART_LINE,
    PART_STR_OFFSETS,
    PART_RNGLISTS,
    PART_STR,
    PART_COUNT
};

static const struct {
    const char *name;
    uint32_t column; // its number in the package's index; 0 if all units share it
} parts[PART_COUNT] = {
    {".debug_info.dwo", DW_SECT_INFO},         {".debug_abbrev.dwo", DW_SECT_ABBREV},
    {".debug_line.dwo", DW_SECT_LINE},         {".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS},
    {".debug_rnglists.dwo", DW_SECT_RNGLISTS}, {".debug_str.dwo", 0},
};

static void put_uint(hp_bytes *out, uint64_t value, size_t size)
{
    hp_put(out, &value, size);
}

static struct hp_cursor over(const hp_bytes *data)
{
    return hp_cursor_over(data->items, data->count);
}

static struct hp_cursor contents_of(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(hp_elf_section(elf, name, &header), NULL);
    return hp_cursor_over(data ? data->d_buf : NULL, data && data->d_buf ? data->d_size : 0);
}

static hp_bytes elf_image(const struct section *sections, size_t count)
{
    hp_bytes image = {0};
    HP_AUTO_VEC hp_bytes names = {0}, headers = {0};
    Elf64_Ehdr file = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       ET_REL,
                       EM_X86_64,
                       EV_CURRENT,
                       .e_ehsize = sizeof(file),
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = count + 2,
                       .e_shstrndx = count + 1};
    hp_put(&image, &file, sizeof(file));
    hp_put(&headers, &(Elf64_Shdr){0}, sizeof(Elf64_Shdr));
    put_uint(&names, 0, 1);
    for (size_t i = 0; i <= count; i++) {
        const char *name = i < count ? sections[i].name : ".shstrtab";
        Elf64_Shdr header = {names.count, i < count ? SHT_PROGBITS : SHT_STRTAB,
                             .sh_offset = image.count, .sh_addralign = 1};
        hp_put(&names, name, strlen(name) + 1);
        struct hp_cursor contents = i < count ? sections[i].contents : over(&names);
        header.sh_size = contents.left;
        hp_put(&image, contents.next, contents.left);
        hp_put(&headers, &header, sizeof(header));
    }
    put_uint(&image, 0, -image.count % sizeof(uint64_t));
    file.e_shoff = image.count;
    hp_put(&image, headers.items, headers.count);
    memcpy(image.items, &file, sizeof(file));
    return image;
}

static uint32_t u32_at(struct hp_cursor table, uint64_t index)
{
    hp_take_array(&table, index, sizeof(uint32_t));
    return hp_take_u32(&table);
}

// The index is a hash table from a unit's id to its row, then the columns' numbers, then rows of
// offsets, then rows of sizes. Version 2 is GNU's, for DWARF 4; it has no range lists.
static bool narrow_to_unit(struct hp_cursor index, uint64_t id, struct section *sections)
{
    uint32_t version = hp_take_u32(&index), columns = hp_take_u32(&index),
             units = hp_take_u32(&index), slots = hp_take_u32(&index), row = 0;
    const uint8_t *ids = hp_take_array(&index, slots, sizeof(id));
    struct hp_cursor rows = index;
    hp_take_array(&index, slots, sizeof(row));
    if (index.overrun || columns > index.left / sizeof(uint32_t))
        return false;
    for (uint64_t tries = 0, slot = id; tries < slots && !row; tries++, slot += id >> 32 | 1)
        if (memcmp(ids + (slot & (slots - 1)) * sizeof(id), &id, sizeof(id)) == 0)
            row = u32_at(rows, slot & (slots - 1));
    for (size_t part = 0; row && part < PART_STR; part++) {
        struct hp_cursor whole = sections[part].contents;
        sections[part].contents.left = 0;
        for (uint64_t column = 0; column < columns; column++) {
            if (u32_at(index, column) != parts[part].column ||
                (part == PART_RNGLISTS && version < 5))
                continue;
            uint32_t size = u32_at(index, ((uint64_t)units + row) * columns + column);
            hp_take(&whole, u32_at(index, (uint64_t)row * columns + column));
            const void *start = hp_take(&whole, size);
            sections[part].contents = hp_cursor_over(start, start ? size : 0);
        }
    }
    return row;
}

// A package's strings are those of all its units, and too many to copy for each.
static void keep_own_strings(struct section *sections, unsigned version, hp_bytes *offsets,
                             hp_bytes *strings)
{
    struct hp_cursor table = sections[PART_STR_OFFSETS].contents;
    if (version >= 5)
        put_uint(offsets, hp_take_u64(&table), sizeof(uint64_t)); // the header
    while (table.left) {
        struct hp_cursor all = sections[PART_STR].contents;
        hp_take(&all, hp_take_u32(&table));
        const char *text = hp_take_string(&all);
        put_uint(offsets, strings->count, sizeof(uint32_t));
        hp_put(strings, text, strlen(text) + 1);
    }
    sections[PART_STR_OFFSETS].contents = over(offsets);
    sections[PART_STR].contents = over(strings);
}

// Returns a descriptor, or -1.
static int write_dwo(Elf *package, uint64_t id, unsigned version)
{
    struct section sections[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++)
        sections[part] = (struct section){parts[part].name, contents_of(package, parts[part].name)};
    struct hp_cursor index = contents_of(package, ".debug_cu_index");
    if (index.left && !narrow_to_unit(index, id, sections))
        return -1;
    HP_AUTO_VEC hp_bytes offsets = {0}, strings = {0};
    keep_own_strings(sections, version, &offsets, &strings);
    HP_AUTO_VEC hp_bytes image = elf_image(sections, PART_COUNT);
    HP_AUTO_FD int fd = memfd_create("dwo", MFD_CLOEXEC);
    return fd >= 0 && hp_write_all(fd, image.items, image.count) ? hp_move_fd(&fd) : -1;
}

struct entry {
    hp_bytes abbrev, info;
};

static void add_attribute(struct entry *entry, unsigned name, unsigned form, const void *value,
                          size_t size)
{
    if (name > 0x7f) // LEB128 of up to two bytes
        put_uint(&entry->abbrev, 0x80 | (name & 0x7f), 1);
    put_uint(&entry->abbrev, name > 0x7f ? name >> 7 : name, 1);
    put_uint(&entry->abbrev, form, 1);
    hp_put(&entry->info, value, size);
}

static struct entry copy_skeleton(Dwarf_Die *skeleton, uint64_t id, unsigned version,
                                  uint8_t address_size, const char *dwo_path)
{
    struct entry entry = {0};
    put_uint(&entry.info, 0, sizeof(uint32_t)); // the length
    put_uint(&entry.info, version, sizeof(uint16_t));
    if (version >= 5) {
        hp_put(&entry.info, (uint8_t[]){DW_UT_skeleton, address_size, 0, 0, 0, 0}, 6);
        put_uint(&entry.info, id, sizeof(id));
    } else {
        hp_put(&entry.info, (uint8_t[]){0, 0, 0, 0, address_size}, 5);
    }
    put_uint(&entry.info, 1, 1);
    hp_put(
        &entry.abbrev,
        (uint8_t[]){1, version >= 5 ? DW_TAG_skeleton_unit : DW_TAG_compile_unit, DW_CHILDREN_no},
        3);
    add_attribute(&entry, version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, DW_FORM_string,
                  dwo_path, strlen(dwo_path) + 1);
    if (version < 5)
        add_attribute(&entry, DW_AT_GNU_dwo_id, DW_FORM_data8, &id, sizeof(id));

    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    if (directory)
        add_attribute(&entry, DW_AT_comp_dir, DW_FORM_string, directory, strlen(directory) + 1);
    Dwarf_Addr base;
    if (dwarf_lowpc(skeleton, &base) == 0)
        add_attribute(&entry, DW_AT_low_pc, DW_FORM_addr, &base, address_size);
    static const unsigned offsets[] = {DW_AT_stmt_list, DW_AT_addr_base, DW_AT_GNU_addr_base,
                                       DW_AT_GNU_ranges_base};
    for (size_t i = 0; i < HP_COUNT(offsets); i++)
        if (dwarf_attr(skeleton, offsets[i], &attribute) && attribute.form == DW_FORM_sec_offset)
            add_attribute(&entry, offsets[i], DW_FORM_sec_offset, attribute.valp, sizeof(uint32_t));
    put_uint(&entry.abbrev, 0, 3); // ends the attributes, and the table
    uint32_t length = entry.info.count - sizeof(length);
    memcpy(entry.info.items, &length, sizeof(length));
    return entry;
}

static void open_skeleton(struct hp_unpacked_unit *unit, const struct entry *entry, Elf *real)
{
    // Each stands in for the real file's section until its data is pointed there.
    const struct hp_cursor stand_in = hp_cursor_over("", 1);
    const struct section sections[] = {{".debug_info", over(&entry->info)},
                                       {".debug_abbrev", over(&entry->abbrev)},
                                       {".debug_addr", stand_in},
                                       {".debug_ranges", stand_in},
                                       {".debug_line", stand_in},
                                       {".debug_line_str", stand_in},
                                       {".debug_str", stand_in}};
    unit->image = elf_image(sections, HP_COUNT(sections));
    unit->elf = elf_memory((char *)unit->image.items, unit->image.count);
    for (size_t i = 0; i < HP_COUNT(sections); i++) {
        Elf_Data *data = elf_getdata(elf_getscn(unit->elf, i + 1), NULL);
        struct hp_cursor shared = contents_of(real, sections[i].name);
        if (data && sections[i].contents.next == stand_in.next) {
            data->d_buf = (void *)shared.next;
            data->d_size = shared.left;
        }
    }
    unit->dwarf = unit->elf ? dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL) : NULL;
}

struct hp_unpacked_unit *hp_unit_unpack(Elf *package, Dwarf_Die *skeleton, Dwarf_Die *split)
{
    Dwarf_Half version;
    uint64_t id;
    uint8_t address_size, offset_size;
    if (dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, &id, &address_size, &offset_size) !=
            0 ||
        offset_size != sizeof(uint32_t) || address_size > sizeof(Dwarf_Addr))
        return NULL;
    HP_AUTO_FD int fd = write_dwo(package, id, version);
    if (fd < 0)
        return NULL;
    HP_AUTO_FREE char *path = hp_format("/proc/self/fd/%d", fd);
    struct entry entry = copy_skeleton(skeleton, id, version, address_size, path);
    struct hp_unpacked_unit *unit = HP_NEW(struct hp_unpacked_unit);
    open_skeleton(unit, &entry, dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu)));
    free(entry.abbrev.items);
    free(entry.info.items);
    Dwarf_CU *first;
    if (dwarf_get_units(unit->dwarf, NULL, &first, NULL, NULL, NULL, split) == 0 && split->addr)
        return unit;
    hp_unpacked_unit_destroy(unit);
    return NULL;
}

void hp_unpacked_unit_destroy(struct hp_unpacked_unit *unit)
{
    if (!unit)
        return;
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    free(unit->image.items);
    free(unit);
}
