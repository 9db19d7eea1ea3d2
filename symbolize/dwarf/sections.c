#include "symbolize/dwarf/sections.h"

#include <libdeflate.h>
#include <string.h>
#include <sys/mman.h>

#include "base/vec.h"
#include "symbolize/binary.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MOST_EXPANSION = 1032, // of the deflate format
};

static const char *const wanted_names[] = {
    ".debug_info",     ".debug_abbrev", ".debug_line",        ".debug_str",  ".debug_line_str",
    ".debug_rnglists", ".debug_ranges", ".debug_str_offsets", ".debug_addr", ".debug_aranges",
};
static const char *const unwanted_names[] = {
    ".debug_loc",     ".debug_loclists", ".debug_macro",
    ".debug_macinfo", ".debug_pubnames", ".debug_frame",
};

struct packed_section {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *data;
    size_t inflated_size;
};

static bool find_packed(Elf *elf, const char *name, struct packed_section *out)
{
    GElf_Chdr packing;
    out->section = hp_elf_section(elf, name, &out->header);
    if (!out->section || !(out->header.sh_flags & SHF_COMPRESSED) ||
        gelf_getclass(elf) != ELFCLASS64 || !gelf_getchdr(out->section, &packing))
        return false;
    out->data = elf_getdata(out->section, NULL);
    out->inflated_size = packing.ch_size;
    return out->data && packing.ch_type == ELFCOMPRESS_ZLIB &&
           packing.ch_size / MOST_EXPANSION <= out->data->d_size;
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
    *sections = (struct hp_dwarf_sections){memory, padded};
    if (size > HUGE_PAGE_BYTES / 4)
        madvise(memory, padded, MADV_HUGEPAGE);
    return memory + -(uintptr_t)memory % HUGE_PAGE_BYTES;
}

struct hp_dwarf_sections hp_dwarf_sections_prepare(Elf *elf)
{
    struct packed_section packed;
    for (size_t i = 0; i < HP_COUNT(unwanted_names); i++)
        if (find_packed(elf, unwanted_names[i], &packed))
            replace_contents(&packed, NULL, 0);

    HP_AUTO_VEC HP_VEC(struct packed_section) wanted = {0};
    size_t total = 0;
    for (size_t i = 0; i < HP_COUNT(wanted_names); i++) {
        if (find_packed(elf, wanted_names[i], &packed)) {
            HP_PUSH(wanted, packed);
            total += packed.inflated_size;
        }
    }
    struct hp_dwarf_sections sections = {0};
    char *out = total ? allocate(&sections, total) : NULL;
    if (!out)
        return sections;
    struct libdeflate_decompressor *inflater = hp_allocated(libdeflate_alloc_decompressor());
    HP_EACH (section, wanted) {
        if (libdeflate_zlib_decompress(inflater, (char *)section->data->d_buf + sizeof(Elf64_Chdr),
                                       section->data->d_size - sizeof(Elf64_Chdr), out,
                                       section->inflated_size, NULL) == LIBDEFLATE_SUCCESS)
            replace_contents(section, out, section->inflated_size);
        out += section->inflated_size;
    }
    libdeflate_free_decompressor(inflater);
    return sections;
}

void hp_dwarf_sections_deinit(struct hp_dwarf_sections *sections)
{
    if (sections->memory)
        munmap(sections->memory, sections->size);
}
