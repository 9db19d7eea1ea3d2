#include "store/saved_file.h"

#include <errno.h>
#include <fcntl.h>

#include "base/files.h"
#include "base/output_file.h"
#include "store/blob.h"
#include "store/place.h"

#define SUFFIX ".hprun"

static struct hp_error *write_in(const char *directory, const struct hp_run *run,
                                 const hp_bytes *blob, char **out)
{
    HP_AUTO_FREE char *path = hp_format("%s/hotprof-%.8s-XXXXXX" SUFFIX, directory, run->id);
    HP_TRY(hp_make_parents(path, 0700));
    HP_AUTO_FD int fd = mkostemps(path, sizeof(SUFFIX) - 1, O_CLOEXEC);
    if (fd >= 0 && hp_write_all(fd, blob->items, blob->count) && fsync(fd) == 0) {
        *out = HP_MOVE(path);
        return NULL;
    }
    struct hp_error *error = hp_error_from_errno(errno, "cannot write in '%s'", directory);
    if (fd >= 0)
        unlink(path);
    return error;
}

struct hp_error *hp_saved_file_write(const struct hp_run *run, char **path)
{
    HP_AUTO_VEC hp_bytes blob = {0};
    HP_TRY(hp_blob_encode(run, &blob));
    HP_AUTO_FREE char *own = hp_place_own_file("unstored"), *working = getcwd(NULL, 0);
    const char *directories[] = {own, getenv("TMPDIR"), "/tmp", working, "/dev/shm"};
    HP_AUTO(hp_error) struct hp_error *first = NULL;
    for (size_t i = 0; i < HP_COUNT(directories); i++) {
        if (!directories[i] || *directories[i] != '/')
            continue;
        HP_AUTO(hp_error) struct hp_error *error = write_in(directories[i], run, &blob, path);
        if (!error)
            return NULL;
        if (!first)
            first = HP_MOVE(error);
    }
    return HP_MOVE(first);
}
