#include "symbolize/debug_file.h"

#include <errno.h>
#include <zlib.h>

#include "base/text.h"
#include "symbolize/dwarf/debuginfod.h"
#include "symbolize/origin.h"

static uint32_t checksum(int fd)
{
    uint8_t bytes[1 << 16];
    uint32_t crc = 0;
    for (ssize_t got, offset = 0; (got = pread(fd, bytes, sizeof(bytes), offset)) > 0;
         offset += got)
        crc = crc32(crc, bytes, got);
    return crc;
}

// A file that is there and cannot be used says more than one that is absent.
static bool note_gap(struct hp_debug_file *file, enum hp_debug_gap gap, const char *path)
{
    if (!file->gap || (file->gap == HP_DEBUG_ABSENT && gap != HP_DEBUG_ABSENT)) {
        free(file->path);
        file->path = hp_strdup(path);
        file->gap = gap;
    }
    return false;
}

static bool is_vouched_for(Elf *elf, int fd, const struct hp_debug_proof *proof)
{
    struct hp_build_id id = hp_elf_build_id(elf);
    if (id.size && proof->id.size)
        return hp_build_id_equal(&id, &proof->id);
    return proof->crc ? checksum(fd) == *proof->crc : !proof->id.size;
}

// Takes `fd`.
static bool adopt(struct hp_debug_file *file, int fd, const char *path,
                  const struct hp_debug_proof *proof)
{
    Elf *elf = fstat(fd, &file->status) == 0 ? hp_elf_begin(fd) : NULL;
    size_t sections = 0;
    bool is_whole = elf && elf_getshdrnum(elf, &sections) == 0 && sections;
    if (!is_whole || !is_vouched_for(elf, fd, proof)) {
        elf_end(elf);
        close(fd);
        return note_gap(file, is_whole ? HP_DEBUG_STALE : HP_DEBUG_CORRUPT, path);
    }
    free(file->path);
    file->path = hp_strdup(path);
    file->elf = elf;
    file->fd = fd;
    file->gap = HP_DEBUG_READ;
    return true;
}

static bool try_in(struct hp_debug_file *file, const struct hp_binary *binary, int root_fd,
                   const char *path, const struct hp_debug_proof *proof)
{
    HP_AUTO_FD int fd = hp_open_regular(root_fd, path);
    if (fd < 0)
        return note_gap(file,
                        errno == EACCES                      ? HP_DEBUG_DENIED
                        : errno == EMFILE || errno == ENFILE ? HP_DEBUG_NO_DESCRIPTORS
                                                             : HP_DEBUG_ABSENT,
                        path);
    struct stat status;
    bool is_other = fstat(fd, &status) == 0 && (status.st_ino != binary->status.st_ino ||
                                                status.st_dev != binary->status.st_dev);
    return is_other && adopt(file, hp_move_fd(&fd), path, proof);
}

bool hp_debug_file_try(struct hp_debug_file *file, const struct hp_binary *binary, char *path,
                       const struct hp_debug_proof *proof)
{
    HP_AUTO_FREE char *owned = path;
    return file->elf ||
           (binary->root_fd >= 0 && try_in(file, binary, binary->root_fd, owned, proof)) ||
           try_in(file, binary, -1, owned, proof);
}

bool hp_debug_file_try_id(struct hp_debug_file *file, const struct hp_binary *binary,
                          const struct hp_build_id *id)
{
    if (!id->size)
        return file->elf;
    HP_AUTO_FREE char *hex = hp_text_hex(id->bytes, id->size);
    const struct hp_debug_proof proof = {.id = *id};
    bool had_gap = file->gap;
    hp_debug_file_try(file, binary,
                      hp_format("/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2), &proof);
    // A home that may not be entered is no evidence of a file.
    HP_AUTO_FREE char *cached = hp_perf_cache_path(id, "debug");
    if (!file->elf && access(cached, F_OK) == 0)
        try_in(file, binary, -1, cached, &proof);
    if (!had_gap && file->gap == HP_DEBUG_ABSENT)
        hp_debug_file_deinit(file);
    return file->elf;
}

bool hp_debug_file_fetch(struct hp_debug_file *file, const struct hp_build_id *id)
{
    if (file->elf || !id->size || !hp_debuginfod_is_wanted())
        return file->elf;
    int fd = hp_debuginfod_fetch(id);
    if (fd >= 0)
        return adopt(file, fd, "debuginfod's file", &(struct hp_debug_proof){.id = *id});
    if (errno == ENOENT)
        return false;
    return note_gap(file,
                    errno == ELIBACC  ? HP_DEBUG_NO_CLIENT
                    : errno == ENOSYS ? HP_DEBUG_NO_SERVERS
                                      : HP_DEBUG_NOT_FETCHED,
                    "");
}

void hp_debug_file_deinit(struct hp_debug_file *file)
{
    if (file->elf) {
        elf_end(file->elf);
        close(file->fd);
    }
    free(HP_MOVE(file->path));
    file->elf = NULL;
    file->gap = HP_DEBUG_READ;
}
