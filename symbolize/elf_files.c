#include "symbolize/elf_files.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <zlib.h>

#include "base/files.h"
#include "base/text.h"
#include "symbolize/origin.h"

enum {
    LARGEST_MINI_IMAGE = 256 << 20
};

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct hp_elf_files *hp_elf_files_create(const struct hp_binary *binary)
{
    struct hp_elf_files *files = HP_NEW(struct hp_elf_files);
    *files =
        (struct hp_elf_files){.binary = binary, .main = hp_elf_begin(binary->fd), .debug_fd = -1};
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
    elf_end(files->debug);
    elf_end(files->mini);
    hp_close(&files->debug_fd);
    free(files->mini_image);
    free(files);
}

static uint32_t checksum(int fd)
{
    uint8_t bytes[1 << 16];
    uint32_t crc = 0;
    for (ssize_t got, offset = 0; (got = pread(fd, bytes, sizeof(bytes), offset)) > 0;
         offset += got)
        crc = crc32(crc, bytes, got);
    return crc;
}

// `crc` is NULL for a file that only a build id can vouch for.
static bool adopt(struct hp_elf_files *files, int root_fd, const char *path, const uint32_t *crc)
{
    HP_AUTO_FD int fd = hp_open_regular(root_fd, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 ||
        (status.st_ino == files->binary->status.st_ino &&
         status.st_dev == files->binary->status.st_dev))
        return false;
    Elf *elf = hp_elf_begin(fd);
    struct hp_build_id id = hp_elf_build_id(elf);
    const struct hp_build_id *wanted = &files->binary->build_id;
    if (!(id.size && wanted->size ? hp_build_id_equal(&id, wanted) : crc && checksum(fd) == *crc)) {
        elf_end(elf);
        return false;
    }
    files->debug = elf;
    files->debug_fd = hp_move_fd(&fd);
    return true;
}

static bool adopt_from_either_root(struct hp_elf_files *files, char *owned_path,
                                   const uint32_t *crc)
{
    HP_AUTO_FREE char *path = owned_path;
    int root_fd = files->binary->root_fd;
    return (root_fd >= 0 && adopt(files, root_fd, path, crc)) || adopt(files, -1, path, crc);
}

static void find_debug_file(struct hp_elf_files *files)
{
    const struct hp_binary *binary = files->binary;
    HP_AUTO_FREE char *id = hp_text_hex(binary->build_id.bytes, binary->build_id.size);
    if (*id && adopt_from_either_root(
                   files, hp_format(DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", id, id + 2), NULL))
        return;
    HP_AUTO_FREE char *cached = hp_perf_cache_path(&binary->build_id, "debug");
    if (*id && adopt(files, -1, cached, NULL))
        return;

    uint32_t crc;
    const char *link = files->main ? dwelf_elf_gnu_debuglink(files->main, &crc) : NULL;
    static const struct {
        const char *before, *after;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_DIRECTORY, ""}};
    int directory_length = hp_basename(binary->path) - binary->path;
    for (size_t i = 0; link && !files->debug && i < HP_COUNT(places); i++)
        adopt_from_either_root(files,
                               hp_format("%s%.*s%s%s", places[i].before, directory_length,
                                         binary->path, places[i].after, link),
                               &crc);
}

Elf *hp_elf_files_debug(struct hp_elf_files *files)
{
    if (!files->looked_for_debug)
        find_debug_file(files);
    files->looked_for_debug = true;
    return files->debug;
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
    return has_dwarf(hp_elf_files_debug(files), suffix) ? files->debug : NULL;
}
