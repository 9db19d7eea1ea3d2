#include "symbolize/runtimes/exports.h"

#include "base/text.h"

static void search(Elf *elf, const char *const *names, size_t count, struct hp_range *out)
{
    GElf_Shdr header;
    Elf_Scn *table = hp_elf_section(elf, ".dynsym", &header);
    table = table ? table : hp_elf_section(elf, ".symtab", &header);
    Elf_Data *strings = table ? elf_getdata(elf_getscn(elf, header.sh_link), NULL) : NULL;
    if (!strings || !strings->d_buf ||
        !memmem(strings->d_buf, strings->d_size, names[0], strlen(names[0]) + 1))
        return;
    Elf_Data *symbols = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
        const char *name =
            symbol.st_shndx == SHN_UNDEF ? NULL : elf_strptr(elf, header.sh_link, symbol.st_name);
        for (size_t wanted = 0; name && wanted < count; wanted++)
            if (hp_equal(name, names[wanted]))
                out[wanted] =
                    (struct hp_range){symbol.st_value, .end = symbol.st_value + symbol.st_size};
    }
}

bool hp_find_exports(struct hp_modules *modules, struct hp_code_module *module,
                     const char *const *names, size_t count, struct hp_range *out)
{
    memset(out, 0, count * sizeof(*out));
    if (!hp_module_open(modules, module))
        return false;
    Elf *elf = hp_elf_begin(module->binary->fd);
    search(elf, names, count, out);
    elf_end(elf);
    return out->start && hp_binary_unchanged(module->binary);
}
