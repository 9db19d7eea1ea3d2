#include "symbolize/dwarf/sections.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/text.h"
#include "base/vec.h"
#include "symbolize/binary.h"

enum {
    MOST_EXPANSION = 1032, // of the deflate format; debug sections in zstd stay far below it
    PACKED_BY_ZSTD = 2,    // ELFCOMPRESS_ZSTD, which libelf 0.188 does not know
};

struct packed_section {
    Elf_Scn *section;
    GElf_Shdr header;
    size_t skipped; // the bytes of `packing` in the file
    GElf_Chdr packing;
};

typedef HP_VEC(struct packed_section) packed_sections;

// `name` follows ".debug_", and may end in ".dwo".
static bool is_wanted(const char *name, enum hp_dwarf_use use)
{
    static const char *const for_naming[] = {"info",   "abbrev", "line",    "str",     "rnglists",
                                             "ranges", "addr",   "aranges", "cu_index"};
    if (use == HP_DWARF_FOR_UNWINDING)
        return hp_equal(name, "frame");
    for (size_t i = 0; i < HP_COUNT(for_naming); i++)
        if (hp_starts_with(name, for_naming[i]))
            return true;
    return false;
}

// libdw reads every section that it knows, and some of these are the largest.
static bool is_unwanted_bulk(const char *name, enum hp_dwarf_use use)
{
    return name && !is_wanted(name, use) &&
           (use == HP_DWARF_FOR_UNWINDING || hp_starts_with(name, "loc") ||
            hp_starts_with(name, "mac") || hp_starts_with(name, "pub"));
}

// gelf_getchdr() would read the whole section.
static bool read_packing(Elf *elf, int fd, struct packed_section *packed)
{
    uint8_t bytes[sizeof(Elf64_Chdr)];
    size_t size = packed->skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!size || size > sizeof(bytes) || packed->header.sh_size < size ||
        pread(fd, bytes, size, packed->header.sh_offset) != (ssize_t)size)
        return false;
    size_t word = size / 3; // the type, the size and the alignment
    struct hp_cursor cursor = hp_cursor_over(bytes, size);
    packed->packing.ch_type = (uint32_t)hp_take_uint(&cursor, word);
    packed->packing.ch_size = hp_take_uint(&cursor, word);
    return packed->packing.ch_size / MOST_EXPANSION <= packed->header.sh_size;
}

// Reads the header. Returns the name of a debug section without its prefix, and NULL for any other.
static const char *debug_name(Elf *elf, struct packed_section *packed)
{
    size_t names;
    const GElf_Shdr *header = gelf_getshdr(packed->section, &packed->header);
    if (!header || header->sh_type == SHT_NOBITS || elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    const char *name = elf_strptr(elf, names, header->sh_name);
    return name && hp_starts_with(name, ".debug_") ? name + strlen(".debug_") : NULL;
}

// As above, if the section is compressed.
static const char *describe_packed(Elf *elf, int fd, uint64_t file_size,
                                   struct packed_section *packed)
{
    const char *name = debug_name(elf, packed);
    const GElf_Shdr *header = &packed->header;
    return name && header->sh_flags & SHF_COMPRESSED && header->sh_offset <= file_size &&
                   header->sh_size <= file_size - header->sh_offset && read_packing(elf, fd, packed)
               ? name
               : NULL;
}

static bool inflate(const struct packed_section *packed, void *out)
{
    const Elf_Data *data = elf_getdata(packed->section, NULL);
    if (!data || data->d_size < packed->skipped)
        return false;
    size_t size = packed->packing.ch_size, packed_size = data->d_size - packed->skipped;
    const char *in = (const char *)data->d_buf + packed->skipped;
    if (packed->packing.ch_type == PACKED_BY_ZSTD)
        return ZSTD_decompress(out, size, in, packed_size) == size;
    struct libdeflate_decompressor *inflater = hp_allocated(libdeflate_alloc_decompressor());
    bool done = libdeflate_zlib_decompress(inflater, in, packed_size, out, size, NULL) ==
                LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

// The section is emptied first, so that libelf does not read what is about to be replaced.
static void replace_contents(const struct packed_section *packed, const void *bytes, size_t size)
{
    GElf_Shdr header = packed->header;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = 0;
    Elf_Data *data =
        gelf_update_shdr(packed->section, &header) ? elf_getdata(packed->section, NULL) : NULL;
    header.sh_size = size;
    if (!data || !gelf_update_shdr(packed->section, &header))
        return;
    data->d_buf = (void *)bytes;
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
}

// Faulting in megabytes a small page at a time costs as much as inflating them.
static char *allocate(struct hp_dwarf_sections *sections, size_t size)
{
    size_t padded = size + 2 * (size_t)HP_HUGE_PAGE_BYTES;
    char *memory = mmap(NULL, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    sections->memory = memory;
    sections->size = padded;
    if (size > HP_HUGE_PAGE_BYTES / 4)
        madvise(memory, padded, MADV_HUGEPAGE);
    return memory + -(uintptr_t)memory % HP_HUGE_PAGE_BYTES;
}

static void inflate_all(struct hp_dwarf_sections *sections, const packed_sections *wanted,
                        size_t total)
{
    char *out = allocate(sections, total);
    if (!out)
        return;
    HP_EACH (section, *wanted) {
        if (inflate(section, out))
            replace_contents(section, out, section->packing.ch_size);
        else
            sections->damaged = true;
        out += section->packing.ch_size;
    }
}

uint64_t hp_dwarf_sections_size(Elf *elf, int fd, enum hp_dwarf_use use)
{
    uint64_t total = 0;
    for (struct packed_section each = {0}; (each.section = elf_nextscn(elf, each.section));) {
        const char *name = debug_name(elf, &each);
        if (name && is_wanted(name, use))
            total += each.header.sh_flags & SHF_COMPRESSED && read_packing(elf, fd, &each)
                         ? each.packing.ch_size
                         : each.header.sh_size;
    }
    return total;
}

struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf, int fd, enum hp_dwarf_use use)
{
    struct hp_dwarf_sections sections = {0};
    struct stat status;
    if (!elf || fstat(fd, &status) < 0)
        return sections;
    HP_AUTO_VEC packed_sections wanted = {0};
    size_t total = 0;
    for (struct packed_section packed = {0}; (packed.section = elf_nextscn(elf, packed.section));) {
        const char *name = describe_packed(elf, fd, status.st_size, &packed);
        if (name && is_wanted(name, use)) {
            HP_PUSH(wanted, packed);
            total += packed.packing.ch_size;
        } else if (name || is_unwanted_bulk(debug_name(elf, &packed), use)) {
            replace_contents(&packed, NULL, 0);
        }
    }
    if (total)
        inflate_all(&sections, &wanted, total);
    return sections;
}

void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections)
{
    if (sections->memory)
        munmap(sections->memory, sections->size);
}
