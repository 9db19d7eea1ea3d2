#include "symbolize/plt.h"

#include "base/cursor.h"

enum {
    USUAL_STUB_BYTES = 16,
    SHORT_STUB_BYTES = 8
};

bool hp_plt_find(const struct hp_elf_files *files, uint64_t elf_vaddr, struct hp_plt_stub *out)
{
    for (size_t i = 0; i < HP_COUNT(files->stub_sections); i++) {
        GElf_Shdr header = files->stub_sections[i], dynamic;
        if (elf_vaddr - header.sh_addr >= header.sh_size)
            continue;
        bool is_short = header.sh_entsize == SHORT_STUB_BYTES ||
                        (!header.sh_entsize && header.sh_addralign == SHORT_STUB_BYTES);
        uint64_t size = is_short ? SHORT_STUB_BYTES : USUAL_STUB_BYTES;
        out->start = elf_vaddr - (elf_vaddr - header.sh_addr) % size;
        out->end = out->start + size;
        out->binds_lazily = i == 0 && hp_elf_section(files->main, ".dynamic", &dynamic);
        out->is_header = out->binds_lazily && out->start == header.sh_addr;
        return true;
    }
    return false;
}

// The operand of the stub's `jmp *slot(%rip)`, or 0. In 32-bit code that is `jmp *slot`, or
// `jmp *slot(%ebx)` with the GOT's address in the register.
static uint64_t got_slot(const struct hp_elf_files *files, const struct hp_plt_stub *stub)
{
    uint8_t code[USUAL_STUB_BYTES];
    hp_binary_read_code(files->binary, stub->start, code, sizeof(code));
    const uint8_t *jump = memmem(code, stub->end - stub->start, "\xff\x25", 2);
    GElf_Shdr got = {0};
    if (!jump && files->binary->is_32_bit &&
        (hp_elf_section(files->main, ".got.plt", &got) ||
         hp_elf_section(files->main, ".got", &got)))
        jump = memmem(code, stub->end - stub->start, "\xff\xa3", 2);
    if (!jump)
        return 0;
    struct hp_cursor operand = hp_cursor_over(jump + 2, code + sizeof(code) - jump - 2);
    int32_t displacement = hp_take_u32(&operand);
    uint64_t base = files->binary->is_32_bit ? got.sh_addr : stub->start + (operand.next - code);
    return operand.overrun ? 0 : base + displacement;
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *out)
{
    GElf_Rel plain;
    if (data->d_type != ELF_T_REL)
        return gelf_getrela(data, index, out);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *out = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static const char *symbol_name(Elf *elf, size_t table_index, size_t symbol_index)
{
    Elf_Scn *table = elf_getscn(elf, table_index);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), symbol_index, &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

const char *hp_plt_target(const struct hp_elf_files *files, const struct hp_plt_stub *stub,
                          uint64_t *resolver)
{
    static const char *const sections[] = {".rela.plt", ".rela.dyn", ".rel.plt", ".rel.dyn"};
    uint64_t slot = stub->is_header ? 0 : got_slot(files, stub);
    *resolver = 0;
    for (size_t i = 0; slot && i < HP_COUNT(sections); i++) {
        GElf_Shdr header;
        Elf_Data *data = elf_getdata(hp_elf_section(files->main, sections[i], &header), NULL);
        GElf_Rela relocation;
        for (int index = 0; data && read_relocation(data, index, &relocation); index++) {
            if (relocation.r_offset != slot)
                continue;
            if (GELF_R_SYM(relocation.r_info))
                return symbol_name(files->main, header.sh_link, GELF_R_SYM(relocation.r_info));
            *resolver = relocation.r_addend;
            return NULL;
        }
    }
    return NULL;
}
