#include "symbolize/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/cursor.h"

#include "symbolize/binary.h"

// A row of the linker's sorted table in .eh_frame_hdr. Both are relative to that section.
struct index_row {
    int32_t start, entry;
};

struct hp_unwind_ranges {
    const unsigned char *identity;
    Elf_Data *frames;
    uint64_t frames_vaddr, index_vaddr;
    const char *index; // perhaps unaligned
    size_t index_rows;

    hp_ranges all; // for a file without the table; the value is the entry's offset
};

// Fixed-size encodings only: no x86-64 toolchain gives addresses as LEB128.
static uint64_t take_encoded(struct hp_cursor *cursor, uint8_t encoding)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_sdata4:
        return (int32_t)hp_take_u32(cursor);
    case DW_EH_PE_udata4:
        return hp_take_u32(cursor);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return hp_take_u64(cursor);
    default:
        cursor->overrun = true;
        return 0;
    }
}

static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    struct hp_cursor data = hp_cursor_over(cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return hp_take_u8(&data);
        if (*letter == 'L')
            hp_take_u8(&data);
        if (*letter == 'P')
            take_encoded(&data, hp_take_u8(&data));
    }
    return DW_EH_PE_absptr;
}

static bool read_common(const struct hp_unwind_ranges *ranges, Dwarf_Off offset,
                        Dwarf_CFI_Entry *out)
{
    Dwarf_Off next;
    return offset < ranges->frames->d_size &&
           dwarf_next_cfi(ranges->identity, ranges->frames, true, offset, &next, out) == 0 &&
           dwarf_cfi_cie_p(out);
}

// Moves `*offset` on to the next entry. The extent is empty unless this one describes a function.
static bool read_entry(const struct hp_unwind_ranges *ranges, Dwarf_Off *offset,
                       struct hp_cfi_program *out)
{
    Dwarf_CFI_Entry entry, common;
    Dwarf_Off here = *offset;
    out->extent = (struct hp_range){0};
    if (here >= ranges->frames->d_size ||
        dwarf_next_cfi(ranges->identity, ranges->frames, true, here, offset, &entry) != 0)
        return false;
    if (dwarf_cfi_cie_p(&entry) || !read_common(ranges, entry.fde.CIE_pointer, &common))
        return true;
    uint8_t encoding = address_encoding(&common.cie);
    if (encoding == DW_EH_PE_absptr && ranges->identity[EI_CLASS] == ELFCLASS32)
        encoding = DW_EH_PE_udata4;
    struct hp_cursor fde = hp_cursor_over(entry.fde.start, entry.fde.end - entry.fde.start);
    uint64_t start = take_encoded(&fde, encoding), size = take_encoded(&fde, encoding);
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        start += ranges->frames_vaddr + (entry.fde.start - (const uint8_t *)ranges->frames->d_buf);
    if (*common.cie.augmentation == 'z')
        hp_take(&fde, hp_take_varint(&fde));
    if (!fde.overrun)
        *out = (struct hp_cfi_program){{start, start + size, here}, common.cie, .code = fde};
    return true;
}

static void find_index(struct hp_unwind_ranges *ranges, Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(hp_elf_section(elf, ".eh_frame_hdr", &header), NULL);
    if (!data)
        return;
    struct hp_cursor index = hp_cursor_over(data->d_buf, data->d_size);
    uint8_t version = hp_take_u8(&index), pointer_encoding = hp_take_u8(&index);
    uint8_t count_encoding = hp_take_u8(&index), row_encoding = hp_take_u8(&index);
    take_encoded(&index, pointer_encoding);
    uint64_t count = take_encoded(&index, count_encoding);
    const char *rows = hp_take_array(&index, count, sizeof(struct index_row));
    if (version == 1 && row_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) && !index.overrun) {
        ranges->index = rows;
        ranges->index_rows = count;
        ranges->index_vaddr = header.sh_addr;
    }
}

struct hp_unwind_ranges *hp_unwind_ranges_create(Elf *elf)
{
    struct hp_unwind_ranges *ranges = HP_NEW(struct hp_unwind_ranges);
    GElf_Shdr header;
    ranges->frames = elf_rawdata(hp_elf_section(elf, ".eh_frame", &header), NULL);
    ranges->identity = (const unsigned char *)elf_getident(elf, NULL);
    if (!ranges->frames || !ranges->identity)
        return ranges;
    ranges->frames_vaddr = header.sh_addr;
    find_index(ranges, elf);
    struct hp_cfi_program program;
    for (Dwarf_Off offset = 0; !ranges->index_rows && read_entry(ranges, &offset, &program);)
        if (program.extent.start < program.extent.end)
            HP_PUSH(ranges->all, program.extent);
    hp_ranges_sort(&ranges->all);
    return ranges;
}

void hp_unwind_ranges_destroy(struct hp_unwind_ranges *ranges)
{
    if (!ranges)
        return;

    free(ranges->all.items);
    free(ranges);
}

static struct index_row row_at(const struct hp_unwind_ranges *ranges, size_t number)
{
    struct index_row row;
    memcpy(&row, ranges->index + number * sizeof(row), sizeof(row));
    return row;
}

// The offset of the last entry that starts at or before an address; past the end if there is none.
static Dwarf_Off entry_before(const struct hp_unwind_ranges *ranges, uint64_t elf_vaddr,
                              uint64_t *next_vaddr)
{
    *next_vaddr = UINT64_MAX;
    const struct hp_range *listed = hp_ranges_floor(&ranges->all, elf_vaddr);
    if (listed && listed + 1 < ranges->all.items + ranges->all.count)
        *next_vaddr = listed[1].start;
    if (listed)
        return listed->value;
    size_t low = 0;
    for (size_t left = ranges->index_rows; left;) {
        size_t half = (left + 1) / 2;
        left -= half;
        hp_prefetch(ranges->index + (low + left / 2) * sizeof(struct index_row));
        hp_prefetch(ranges->index + (low + half + left / 2) * sizeof(struct index_row));
        low += ranges->index_vaddr + row_at(ranges, low + half - 1).start <= elf_vaddr ? half : 0;
    }
    if (low < ranges->index_rows)
        *next_vaddr = ranges->index_vaddr + row_at(ranges, low).start;
    return low ? ranges->index_vaddr + row_at(ranges, low - 1).entry - ranges->frames_vaddr
               : UINT64_MAX;
}

bool hp_unwind_ranges_find(const struct hp_unwind_ranges *ranges, uint64_t elf_vaddr,
                           struct hp_cfi_program *out)
{
    uint64_t next_vaddr;
    Dwarf_Off offset = entry_before(ranges, elf_vaddr, &next_vaddr);
    if (!ranges->frames || !read_entry(ranges, &offset, out))
        return false;
    out->next_vaddr = next_vaddr;
    return out->extent.start <= elf_vaddr && elf_vaddr < out->extent.end;
}
