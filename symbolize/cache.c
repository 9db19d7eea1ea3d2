#include "symbolize/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <libgen.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/vec.h"

#define MAGIC "hotprof\x01"

enum {
    DEFAULT_MEGABYTES = 1024,
    SPARE_DISK_FACTOR = 10, // an entry takes at most this part of the free space
    MOST_ENTRIES = 1000,    // since each is looked at whenever one is saved
    CHECKED_AT_ONCE = 16 << 20,
};

// The key follows it, and then the contents.
struct header {
    char magic[sizeof(MAGIC) - 1];
    uint64_t size;
    uint32_t key_size, checksum;
};

struct entry {
    char name[NAME_MAX + 1];
    int64_t used_ns;
    uint64_t size;
};

struct hp_mapped_bytes hp_mapped_bytes_open(int fd)
{
    struct stat status;
    void *bytes = fd >= 0 && fstat(fd, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    return bytes == MAP_FAILED ? (struct hp_mapped_bytes){0}
                               : (struct hp_mapped_bytes){bytes, .size = status.st_size};
}

void hp_mapped_bytes_deinit(struct hp_mapped_bytes *mapped)
{
    if (mapped->bytes)
        munmap((void *)(mapped->bytes - mapped->skipped), mapped->skipped + mapped->size);
    *mapped = (struct hp_mapped_bytes){0};
}

static uint64_t bound_bytes(void)
{
    const char *chosen = getenv("HOTPROF_CACHE_MB");
    bool is_number = chosen && *chosen && !chosen[strspn(chosen, "0123456789")];
    uint64_t megabytes = is_number ? strtoull(chosen, NULL, 10) : DEFAULT_MEGABYTES;
    return HP_MIN(megabytes, UINT32_MAX) << 20;
}

bool hp_cache_is_wanted(void)
{
    return bound_bytes();
}

static bool is_ours(int fd)
{
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid();
}

// Under sudo, HOME may be another user's, where root must neither leave files nor believe them.
static int open_own_directory(int parent, const char *name, bool create)
{
    if (create && is_ours(parent))
        mkdirat(parent, name, 0700);
    HP_AUTO_FD int fd = openat(parent, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return is_ours(fd) ? hp_move_fd(&fd) : -1;
}

static int open_cache_directory(bool create)
{
    if (!hp_cache_is_wanted())
        return -1;
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool is_chosen = chosen && *chosen == '/';
    if (!is_chosen && !home)
        return -1;
    HP_AUTO_FREE char *path = is_chosen ? hp_strdup(chosen) : hp_format("%s/.cache", home),
                      *copy = hp_strdup(path);
    HP_AUTO_FD int parent = open(dirname(copy), O_PATH | O_DIRECTORY | O_CLOEXEC);
    HP_AUTO_FD int caches =
        is_chosen || is_ours(parent) ? open_own_directory(parent, basename(path), create) : -1;
    return open_own_directory(caches, "hotprof", create);
}

// Returns -1 for any file that this code did not write.
static int open_entry(int directory, const char *name, struct header *header)
{
    HP_AUTO_FD int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    return is_ours(fd) && pread(fd, header, sizeof(*header), 0) == sizeof(*header) &&
                   memcmp(header->magic, MAGIC, sizeof(header->magic)) == 0
               ? hp_move_fd(&fd)
               : -1;
}

// Little of a large entry is used, so its pages are let go once they are summed.
static uint32_t checksum_after(const struct hp_mapped_bytes *file, size_t start)
{
    uint32_t checksum = 0;
    for (size_t at = 0; at < file->size; at += CHECKED_AT_ONCE) {
        size_t from = HP_MAX(at, start), end = HP_MIN(at + CHECKED_AT_ONCE, file->size);
        if (from < end)
            checksum = libdeflate_crc32(checksum, file->bytes + from, end - from);
        if (file->size > CHECKED_AT_ONCE)
            madvise((void *)(file->bytes + at), end - at, MADV_DONTNEED);
    }
    return checksum;
}

struct hp_mapped_bytes hp_cache_load(const struct hp_cache_key *key)
{
    struct header header = {0};
    HP_AUTO_FD int directory = open_cache_directory(false);
    HP_AUTO_FD int fd = open_entry(directory, key->name, &header);
    struct hp_mapped_bytes file = hp_mapped_bytes_open(fd);
    size_t start = sizeof(header) + key->size;
    if (!file.bytes || file.size < start || header.size != file.size - start ||
        header.key_size != key->size ||
        memcmp(file.bytes + sizeof(header), key->bytes, key->size) != 0 ||
        checksum_after(&file, start) != header.checksum) {
        hp_mapped_bytes_deinit(&file);
        return file;
    }
    futimens(fd, NULL);
    return (struct hp_mapped_bytes){file.bytes + start, header.size, start};
}

static int latest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return HP_ORDER(b->used_ns, a->used_ns);
}

// Drafts count too, so one that a killed run left goes in its turn.
static void shrink_to(int directory, uint64_t room)
{
    int fd = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing) {
        hp_close(&fd);
        return;
    }
    HP_AUTO_VEC HP_VEC(struct entry) entries = {0};
    for (const struct dirent *found; (found = readdir(listing));) {
        struct stat status;
        if (fstatat(directory, found->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISREG(status.st_mode))
            continue;
        struct entry entry = {.used_ns = hp_timespec_ns(status.st_mtim), .size = status.st_size};
        snprintf(entry.name, sizeof(entry.name), "%s", found->d_name);
        HP_PUSH(entries, entry);
    }
    closedir(listing);
    HP_SORT(entries, latest_first);
    HP_EACH (entry, entries) {
        if (entry->size <= room && entry - entries.items < MOST_ENTRIES) {
            room -= entry->size;
            continue;
        }
        struct header header;
        HP_AUTO_FD int entry_fd = open_entry(directory, entry->name, &header);
        if (entry_fd >= 0)
            unlinkat(directory, entry->name, 0);
    }
}

// To pass the limit on a file's size would raise SIGXFSZ.
static bool has_room(int directory, uint64_t size)
{
    struct statvfs disk;
    struct rlimit limit;
    return size <= bound_bytes() && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           size <= limit.rlim_cur && fstatvfs(directory, &disk) == 0 &&
           size <= disk.f_bavail * disk.f_frsize / SPARE_DISK_FACTOR;
}

bool hp_cache_has_room(size_t size)
{
    HP_AUTO_FD int directory = open_cache_directory(true);
    return has_room(directory, size) && faccessat(directory, ".", W_OK, AT_EACCESS) == 0;
}

// There is no fsync, since the checksum tells what a crash has cut short.
void hp_cache_save(const struct hp_cache_key *key, const struct iovec *parts, size_t count)
{
    struct header header = {.key_size = key->size};
    memcpy(header.magic, MAGIC, sizeof(header.magic));
    for (const struct iovec *part = parts; part < parts + count; part++)
        header.size += part->iov_len;
    HP_AUTO_FD int directory = open_cache_directory(true);
    if (!has_room(directory, sizeof(header) + key->size + header.size))
        return;
    HP_AUTO_FREE char *draft = hp_format("%s.%d.%" PRIx64, key->name, gettid(), hp_now_ns());
    HP_AUTO_FD int fd = openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    for (const struct iovec *part = parts; part < parts + count; part++)
        if (part->iov_len)
            header.checksum = libdeflate_crc32(header.checksum, part->iov_base, part->iov_len);
    bool is_written =
        hp_write_all(fd, &header, sizeof(header)) && hp_write_all(fd, key->bytes, key->size);
    for (const struct iovec *part = parts; is_written && part < parts + count; part++)
        is_written = hp_write_all(fd, part->iov_base, part->iov_len);
    // To rename over a file would make ext4 write the new one out at once.
    if (is_written)
        unlinkat(directory, key->name, 0);
    if (!is_written || renameat(directory, draft, directory, key->name) < 0)
        unlinkat(directory, draft, 0);
    shrink_to(directory, bound_bytes());
}
