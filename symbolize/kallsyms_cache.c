#include "symbolize/kallsyms_cache.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/memory.h"

// The file is the text and then the boot id, so one that was cut short is not believed.
#define FILE_NAME "kallsyms"
#define BOOT_ID_PATH "/proc/sys/kernel/random/boot_id"

struct hp_mapped_text hp_mapped_text_open(int fd)
{
    struct stat status;
    void *bytes = fd >= 0 && fstat(fd, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                      : MAP_FAILED;
    return bytes == MAP_FAILED ? (struct hp_mapped_text){0}
                               : (struct hp_mapped_text){bytes, status.st_size, status.st_size};
}

void hp_mapped_text_deinit(struct hp_mapped_text *text)
{
    if (text->bytes)
        munmap((void *)text->bytes, text->mapped_size);
    *text = (struct hp_mapped_text){0};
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
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool is_chosen = chosen && *chosen == '/';
    HP_AUTO_FD int home_fd = !is_chosen && home ? open_own_directory(AT_FDCWD, home, false) : -1;
    HP_AUTO_FD int caches = is_chosen ? open_own_directory(AT_FDCWD, chosen, false)
                                      : open_own_directory(home_fd, ".cache", create);
    return open_own_directory(caches, "hotprof", create);
}

struct hp_mapped_text hp_kallsyms_cache_load(const char *head, size_t head_size)
{
    size_t id_size = 0;
    HP_AUTO_FREE char *boot_id = hp_read_file(&id_size, BOOT_ID_PATH);
    HP_AUTO_FD int directory = open_cache_directory(false);
    HP_AUTO_FD int fd = openat(directory, FILE_NAME, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct hp_mapped_text text = hp_mapped_text_open(boot_id && is_ours(fd) ? fd : -1);
    if (boot_id && text.bytes && text.size >= head_size + id_size &&
        memcmp(text.bytes, head, head_size) == 0 &&
        memcmp(text.bytes + text.size - id_size, boot_id, id_size) == 0)
        text.size -= id_size;
    else
        hp_mapped_text_deinit(&text);
    return text;
}

void hp_kallsyms_cache_save(const char *text, size_t size)
{
    size_t id_size = 0;
    HP_AUTO_FREE char *boot_id = hp_read_file(&id_size, BOOT_ID_PATH);
    HP_AUTO_FD int directory = open_cache_directory(true);
    HP_AUTO_FREE char *draft = hp_format(FILE_NAME ".%d", gettid());
    HP_AUTO_FD int fd =
        boot_id ? openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (fd >= 0 && (write(fd, text, size) != (ssize_t)size ||
                    write(fd, boot_id, id_size) != (ssize_t)id_size ||
                    renameat(directory, draft, directory, FILE_NAME) < 0))
        unlinkat(directory, draft, 0);
}
