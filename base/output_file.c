#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statfs.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

enum {
    BUFFER_BYTES = 64 << 10,
    MOST_LINKS = 40
};

struct hp_output_file {
    char *path;   // as it was given; NULL for a borrowed descriptor
    char *target; // the file to replace; NULL if `fd` is the destination itself
    char *draft;  // the name of `fd` beside the target, if it has one
    int fd, errnum;
    mode_t mode;
    bool wants_gzip;
    gzFile gzip;
    FILE *stream;
    struct sigaction on_size_limit;
    char buffer[BUFFER_BYTES];
};

static ssize_t write_some(void *cookie, const char *bytes, size_t size)
{
    struct hp_output_file *file = cookie;
    if (file->errnum)
        return 0;
    // Some formats are compressed already.
    bool starts_gzip = file->wants_gzip && (size < 2 || memcmp(bytes, "\x1f\x8b", 2) != 0);
    if (starts_gzip)
        file->gzip = gzdopen(fcntl(file->fd, F_DUPFD_CLOEXEC, 0), "w");
    if (file->gzip ? gzfwrite(bytes, 1, size, file->gzip) < size
                   : starts_gzip || !hp_write_all(file->fd, bytes, size))
        file->errnum = errno;
    file->wants_gzip = false;
    return file->errnum ? 0 : size;
}

struct hp_output_file *hp_output_file_over(int fd)
{
    struct hp_output_file *file = HP_NEW(struct hp_output_file);
    file->fd = fd;
    file->stream =
        hp_allocated(fopencookie(file, "w", (cookie_io_functions_t){.write = write_some}));
    setvbuf(file->stream, file->buffer, _IOFBF, sizeof(file->buffer));
    // Past RLIMIT_FSIZE, a write must fail and not end the process.
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, &file->on_size_limit);
    return file;
}

// Where links lead, whether or not a file is there. NULL if that is an open descriptor, as with
// /dev/stdout, whose file others may be writing too.
static char *follow_links(const char *path)
{
    HP_AUTO_FREE char *at = hp_strdup(path);
    char link[PATH_MAX];
    for (ssize_t size, hops = 0; hops < MOST_LINKS && (size = readlink(at, link, PATH_MAX)) > 0;
         hops++) {
        HP_AUTO_FREE char *directory = hp_format("%.*s./", (int)(hp_basename(at) - at), at);
        struct statfs system;
        if (statfs(directory, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
            return NULL;
        free(at);
        at = hp_format("%s%.*s", *link == '/' ? "" : directory, (int)size, link);
    }
    return HP_MOVE(at);
}

// `old` is NULL if there is no file yet.
static int open_draft(struct hp_output_file *file, const struct stat *old)
{
    const char *target = file->target;
    HP_AUTO_FREE char *draft =
        hp_format("%.*s.hotprof-%d-%" PRIx64, (int)(hp_basename(target) - target), target, getpid(),
                  hp_now_ns());
    mode_t mode = file->mode || !old ? file->mode : old->st_mode & 0777;
    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666);
    if (fd < 0)
        return old && (errno == EACCES || errno == EROFS) ? memfd_create("draft", MFD_CLOEXEC) : -1;
    file->draft = HP_MOVE(draft);
    // Only root can keep the owner, but a member can keep the group. Some file systems have neither
    // these nor modes.
    if (old && !file->mode && fchown(fd, old->st_uid, old->st_gid) < 0 &&
        fchown(fd, -1, old->st_gid) < 0)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
    if (mode)
        fchmod(fd, mode);
    return fd;
}

struct hp_error *hp_output_file_open(const char *path, mode_t mode, struct hp_output_file **out)
{
    HP_TRY(hp_output_file_check(path, NULL));
    HP_AUTO(hp_output_file) struct hp_output_file *file = hp_output_file_over(-1);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    const char *extension = strrchr(path, '.');
    file->wants_gzip = extension && strcasecmp(extension, ".gz") == 0;
    file->path = hp_strdup(path);
    file->mode = mode;
    file->target = exists && !S_ISREG(old.st_mode) ? NULL : follow_links(path);
    file->fd = file->target ? open_draft(file, exists ? &old : NULL)
                            : open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    if (file->fd < 0)
        return hp_error_from_errno(errno, "cannot write '%s'", path);
    *out = HP_MOVE(file);
    return NULL;
}

FILE *hp_output_file_stream(struct hp_output_file *file)
{
    return file->stream;
}

// For a file that may be written but not replaced. Room is claimed before a byte of it changes.
static bool copy_in_place(const struct hp_output_file *file)
{
    HP_AUTO_FD int fd = open(file->target, O_WRONLY | O_CLOEXEC);
    off_t size = lseek(file->fd, 0, SEEK_END), done = 0;
    if (fd < 0 || (file->mode && fchmod(fd, file->mode) < 0) ||
        (size && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) < 0 && errno != EOPNOTSUPP))
        return false;
    while (done < size)
        if (sendfile(fd, file->fd, &done, size - done) <= 0)
            return false;
    return ftruncate(fd, size) == 0 && fsync(fd) == 0;
}

static bool replace(struct hp_output_file *file)
{
    if (!file->draft)
        return copy_in_place(file);
    // Network file systems tell of a full disk only now.
    if (fdatasync(file->fd) < 0 && errno != EINVAL)
        return false;
    if (rename(file->draft, file->target) < 0) // a mount point, or another's in a sticky directory
        return (errno == EBUSY || errno == EPERM) && copy_in_place(file);
    free(HP_MOVE(file->draft));
    return true;
}

struct hp_error *hp_output_file_commit(struct hp_output_file *file)
{
    fclose(HP_MOVE(file->stream));
    if (file->wants_gzip) // nothing was written
        write_some(file, "", 0);
    if (file->gzip && gzclose(HP_MOVE(file->gzip)) != Z_OK && !file->errnum)
        file->errnum = errno;
    if (!file->errnum && file->target && !replace(file))
        file->errnum = errno;
    return !file->errnum ? NULL
           : file->path  ? hp_error_from_errno(file->errnum, "cannot write '%s'", file->path)
                         : hp_error_from_errno(file->errnum, "cannot write the result");
}

void hp_output_file_destroy(struct hp_output_file *file)
{
    if (!file)
        return;
    file->errnum = ECANCELED;
    hp_file_cleanup(&file->stream);
    if (file->gzip)
        gzclose(file->gzip);
    if (file->draft)
        unlink(file->draft);
    if (file->path)
        hp_close(&file->fd);
    sigaction(SIGXFSZ, &file->on_size_limit, NULL);
    free(file->path);
    free(file->target);
    free(file->draft);
    free(file);
}

struct hp_error *hp_output_file_write(const char *path, const void *bytes, size_t size, mode_t mode)
{
    HP_AUTO(hp_output_file) struct hp_output_file *file = NULL;
    HP_TRY(hp_output_file_open(path, mode, &file));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an error is never NULL
    fwrite(bytes, 1, size, file->stream);
    return hp_output_file_commit(file);
}
