#include "symbolize/stalls/image.h"

#include "symbolize/elf_files.h"

struct hp_image {
    struct hp_elf_files *files;
    HP_VEC(GElf_Phdr) segments;
    bool is_x86_64, has_read_variables;
    hp_ranges variables; // the value indexes `names`
    HP_VEC(const char *) names;
};

struct hp_image *hp_image_create(const struct hp_binary *binary)
{
    struct hp_image *image = HP_NEW(struct hp_image);
    image->files = hp_elf_files_create(binary);
    GElf_Ehdr header;
    image->is_x86_64 = gelf_getehdr(image->files->main, &header) && header.e_machine == EM_X86_64;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->files->main, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            HP_PUSH(image->segments, segment);
    return image;
}

void hp_image_destroy(struct hp_image *image)
{
    if (!image)
        return;
    hp_elf_files_destroy(image->files);
    free(image->segments.items);
    free(image->variables.items);
    free(image->names.items);
    free(image);
}

bool hp_image_is_x86_64(const struct hp_image *image)
{
    return image->is_x86_64;
}

static const GElf_Phdr *segment_at(const struct hp_image *image, uint64_t elf_vaddr)
{
    HP_EACH (segment, image->segments)
        if (elf_vaddr - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

bool hp_image_holds(const struct hp_image *image, uint64_t elf_vaddr)
{
    return segment_at(image, elf_vaddr);
}

size_t hp_image_read(const struct hp_image *image, uint64_t elf_vaddr, void *bytes, size_t size)
{
    const GElf_Phdr *segment = segment_at(image, elf_vaddr);
    uint64_t offset = segment ? elf_vaddr - segment->p_vaddr : 0;
    if (!segment || offset >= segment->p_filesz)
        return 0;
    const struct hp_binary *binary = image->files->binary;
    ssize_t got = pread(binary->fd, bytes, HP_MIN(size, segment->p_filesz - offset),
                        segment->p_offset + offset);
    return got > 0 && hp_binary_unchanged(binary) ? got : 0;
}

static bool read_variables(struct hp_image *image, Elf *elf, const char *section_name)
{
    GElf_Shdr header;
    Elf_Data *table = elf_getdata(hp_elf_section(elf, section_name, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size
                               ? elf_strptr(elf, header.sh_link, symbol.st_name)
                               : NULL;
        if (name && *name) {
            size_t index = HP_PUSH(image->names, name);
            HP_PUSH(image->variables, {symbol.st_value, symbol.st_value + symbol.st_size, index});
        }
    }
    return table;
}

const char *hp_image_variable(struct hp_image *image, uint64_t elf_vaddr, uint64_t *offset)
{
    if (!image->has_read_variables) {
        image->has_read_variables = true;
        if (!read_variables(image, image->files->main, ".symtab") &&
            !read_variables(image, hp_elf_files_debug(image->files), ".symtab"))
            read_variables(image, image->files->main, ".dynsym");
        if (!hp_binary_unchanged(image->files->binary))
            image->variables.count = 0;
        hp_ranges_sort(&image->variables);
    }
    const struct hp_range *variable = hp_ranges_find(&image->variables, elf_vaddr);
    if (!variable)
        return NULL;
    *offset = elf_vaddr - variable->start;
    return image->names.items[variable->value];
}
