#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

struct hp_error *hp_make_parents(const char *path, mode_t mode)
{
    HP_AUTO_FREE char *parent = hp_strdup(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(parent, mode) < 0 && errno != EEXIST)
            return hp_error_from_errno(errno, "cannot create the directory '%s'", parent);
    }
    return NULL;
}

struct hp_error *hp_output_file_check(const char *path, char **absolute)
{
    const char *name = hp_basename(path);
    HP_AUTO_FREE char *directory = hp_format("%.*s.", (int)(name - path), path),
                      *resolved = realpath(directory, NULL);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int errnum = !resolved || !*path || (!exists && errno != ENOENT) ||
                         access(exists ? path : resolved, W_OK) < 0
                     ? errno
                 : exists && S_ISDIR(status.st_mode) ? EISDIR
                                                     : 0;
    if (errnum || !resolved)
        return hp_error_hint(hp_error_from_errno(errnum, "cannot write '%s'", path),
                             "choose another place");
    if (absolute)
        *absolute = hp_format("%s/%s", hp_equal(resolved, "/") ? "" : resolved, name);
    return NULL;
}

static struct hp_error *write_in_place(const char *path, const void *bytes, size_t size,
                                       mode_t mode)
{
    HP_AUTO_FD int fd =
        open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, mode ? mode : 0666);
    return fd >= 0 && hp_write_all(fd, bytes, size)
               ? NULL
               : hp_error_from_errno(errno, "cannot write '%s'", path);
}

struct hp_error *hp_output_file_write(const char *path, const void *bytes, size_t size, mode_t mode)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    // /dev/stdout may lead to a file that others are writing too.
    if ((exists && !S_ISREG(old.st_mode)) || hp_starts_with(path, "/dev/std") ||
        strstr(path, "/fd/"))
        return write_in_place(path, bytes, size, mode);
    HP_AUTO_FREE char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    HP_AUTO_FREE char *draft =
        hp_format("%.*s.hotprof-%d-%" PRIx64, (int)(hp_basename(target) - target), target, getpid(),
                  hp_now_ns());
    mode = mode || !exists ? mode : old.st_mode & 0777;
    HP_AUTO_FD int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666);
    if (fd < 0 && exists && errno == EACCES)
        return write_in_place(path, bytes, size, mode);
    if (fd >= 0 && hp_write_all(fd, bytes, size) && (!mode || fchmod(fd, mode) == 0) &&
        rename(draft, target) == 0)
        return NULL;
    int errnum = errno;
    unlink(draft);
    // A file that is a mount point, as in containers, cannot be replaced.
    return errnum == EBUSY ? write_in_place(path, bytes, size, mode)
                           : hp_error_from_errno(errnum, "cannot write '%s'", path);
}
