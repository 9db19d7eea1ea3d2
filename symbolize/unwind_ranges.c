#include "symbolize/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "base/map.h"
#include "symbolize/binary.h"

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

hp_ranges hp_unwind_ranges_read(Elf *elf)
{
    hp_ranges ranges = {0};
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(hp_elf_section(elf, ".eh_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    if (!data || !identity)
        return ranges;

    HP_SCOPED(hp_map_deinit) struct hp_map encodings = {0};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next;
         dwarf_next_cfi(identity, data, true, offset, &next, &entry) == 0; offset = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            hp_map_put(&encodings, offset, 0, 0x100 | address_encoding(&entry.cie));
            continue;
        }
        uint8_t encoding = hp_map_get(&encodings, entry.fde.CIE_pointer, 0);
        struct hp_cursor fde = hp_cursor_over(entry.fde.start, entry.fde.end - entry.fde.start);
        uint64_t start = take_encoded(&fde, encoding), size = take_encoded(&fde, encoding);
        if ((encoding & 0x70) == DW_EH_PE_pcrel)
            start += header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf);
        if (!fde.overrun && size)
            HP_PUSH(ranges, {start, start + size, 0});
    }
    hp_ranges_sort(&ranges);
    return ranges;
}
