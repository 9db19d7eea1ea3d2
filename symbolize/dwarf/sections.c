#include "symbolize/dwarf/sections.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/text.h"
#include "base/vec.h"
#include "symbolize/binary.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MOST_EXPANSION = 1032, // of the deflate format; debug sections in zstd stay far below it
    PACKED_BY_ZSTD = 2,    // ELFCOMPRESS_ZSTD, which libelf 0.188 does not know
};

struct packed_section {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *data;
    GElf_Chdr packing;
};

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

// The name of a compressed debug section without its prefix; NULL for any other.
static const char *describe_packed(Elf *elf, struct packed_section *packed)
{
    size_t names;
    if (!gelf_getshdr(packed->section, &packed->header) ||
        !(packed->header.sh_flags & SHF_COMPRESSED) || elf_getshdrstrndx(elf, &names) < 0)
        return NULL;
    const char *name = elf_strptr(elf, names, packed->header.sh_name);
    if (!name || !hp_starts_with(name, ".debug_") ||
        !gelf_getchdr(packed->section, &packed->packing))
        return NULL;
    packed->data = elf_getdata(packed->section, NULL);
    return packed->data && packed->packing.ch_size / MOST_EXPANSION <= packed->data->d_size
               ? name + strlen(".debug_")
               : NULL;
}

static bool inflate(Elf *elf, const struct packed_section *packed, void *out)
{
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT), size = packed->packing.ch_size;
    const char *in = (const char *)packed->data->d_buf + skipped;
    if (packed->packing.ch_type == PACKED_BY_ZSTD)
        return ZSTD_decompress(out, size, in, packed->data->d_size - skipped) == size;
    struct libdeflate_decompressor *inflater = hp_allocated(libdeflate_alloc_decompressor());
    bool done = libdeflate_zlib_decompress(inflater, in, packed->data->d_size - skipped, out, size,
                                           NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

static void replace_contents(struct packed_section *packed, void *bytes, size_t size)
{
    packed->header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (!gelf_update_shdr(packed->section, &packed->header))
        return;
    packed->data->d_buf = bytes;
    packed->data->d_size = size;
    packed->data->d_type = ELF_T_BYTE;
}

// Faulting in megabytes a small page at a time costs as much as inflating them.
static char *allocate(struct hp_dwarf_sections *sections, size_t size)
{
    size_t padded = size + 2 * (size_t)HUGE_PAGE_BYTES;
    char *memory = mmap(NULL, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    *sections = (struct hp_dwarf_sections){.memory = memory, .size = padded};
    if (size > HUGE_PAGE_BYTES / 4)
        madvise(memory, padded, MADV_HUGEPAGE);
    return memory + -(uintptr_t)memory % HUGE_PAGE_BYTES;
}

struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf, enum hp_dwarf_use use)
{
    HP_AUTO_VEC HP_VEC(struct packed_section) wanted = {0};
    size_t total = 0;
    for (struct packed_section packed = {0};
         elf && (packed.section = elf_nextscn(elf, packed.section));) {
        const char *name = describe_packed(elf, &packed);
        if (name && is_wanted(name, use)) {
            HP_PUSH(wanted, packed);
            total += packed.packing.ch_size;
        } else if (name) {
            replace_contents(&packed, NULL, 0);
        }
    }
    struct hp_dwarf_sections sections = {0};
    char *out = total ? allocate(&sections, total) : NULL;
    if (!out)
        return sections;
    HP_EACH (section, wanted) {
        if (inflate(elf, section, out))
            replace_contents(section, out, section->packing.ch_size);
        else
            sections.damaged = true;
        out += section->packing.ch_size;
    }
    return sections;
}

void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections)
{
    if (sections->memory)
        munmap(sections->memory, sections->size);
}
