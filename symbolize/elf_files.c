#include "symbolize/elf_files.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>

#include "base/files.h"
#include "base/text.h"

enum {
    LARGEST_MINI_IMAGE = 256 << 20
};

struct hp_elf_files *hp_elf_files_create(const struct hp_binary *binary)
{
    struct hp_elf_files *files = HP_NEW(struct hp_elf_files);
    *files = (struct hp_elf_files){.binary = binary, .main = hp_elf_begin(binary->fd)};
    static const char *const stub_names[HP_COUNT(files->stub_sections)] = {".plt", ".plt.sec",
                                                                           ".plt.got", ".iplt"};
    GElf_Shdr header;
    for (size_t i = 0; i < HP_COUNT(stub_names); i++)
        if (hp_elf_section(files->main, stub_names[i], &header))
            files->stub_sections[i] = header;
    return files;
}

void hp_elf_files_destroy(struct hp_elf_files *files)
{
    if (!files)
        return;
    elf_end(files->main);
    elf_end(files->mini);
    hp_debug_file_deinit(&files->debug);
    free(files->mini_image);
    free(files);
}

static void find_debug_file(struct hp_elf_files *files)
{
    const struct hp_binary *binary = files->binary;
    hp_debug_file_try_id(&files->debug, binary, &binary->build_id);

    uint32_t crc;
    const char *link = files->main ? dwelf_elf_gnu_debuglink(files->main, &crc) : NULL;
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    int directory_length = hp_basename(binary->path) - binary->path;
    for (size_t i = 0; link && i < HP_COUNT(places); i++)
        hp_debug_file_try(&files->debug, binary,
                          hp_format("%s%.*s%s%s", places[i].before, directory_length, binary->path,
                                    places[i].after, link),
                          &(struct hp_debug_proof){binary->build_id, &crc});
    if (files->may_fetch)
        hp_debug_file_fetch(&files->debug, &binary->build_id);
}

Elf *hp_elf_files_debug(struct hp_elf_files *files)
{
    if (!files->looked_for_debug)
        find_debug_file(files);
    files->looked_for_debug = true;
    return files->debug.elf;
}

Elf *hp_elf_files_mini(struct hp_elf_files *files)
{
    GElf_Shdr header;
    Elf_Data *packed = elf_rawdata(hp_elf_section(files->main, ".gnu_debugdata", &header), NULL);
    if (files->mini_image || !packed)
        return files->mini;
    for (size_t room = packed->d_size * 8 + 4096; room <= LARGEST_MINI_IMAGE; room *= 4) {
        files->mini_image = hp_realloc(files->mini_image, room, 1);
        uint64_t memory_limit = LARGEST_MINI_IMAGE;
        size_t read = 0, written = 0;
        lzma_ret status =
            lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &read, packed->d_size,
                                      files->mini_image, &written, room);
        if (status == LZMA_OK)
            files->mini = elf_memory(files->mini_image, written);
        if (status != LZMA_BUF_ERROR)
            break;
    }
    return files->mini;
}

static bool has_dwarf(Elf *elf, const char *suffix)
{
    HP_AUTO_FREE char *plain = hp_format(".debug_%s", suffix),
                      *packed = hp_format(".zdebug_%s", suffix);
    GElf_Shdr header;
    return hp_elf_section(elf, plain, &header) || hp_elf_section(elf, packed, &header);
}

Elf *hp_elf_files_with_dwarf(struct hp_elf_files *files, const char *suffix)
{
    if (has_dwarf(files->main, suffix))
        return files->main;
    return has_dwarf(hp_elf_files_debug(files), suffix) ? files->debug.elf : NULL;
}
