#include "base/directories.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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
