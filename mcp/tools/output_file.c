#include "mcp/tools/output_file.h"

#include <errno.h>

#include "base/directories.h"
#include "base/files.h"
#include "base/text.h"

struct hp_error *hp_output_file_prepare(const char *path, char **absolute)
{
    HP_TRY(hp_make_parents(path, 0777));
    const char *name = hp_basename(path);
    HP_AUTO_FREE char *directory = hp_format("%.*s.", (int)(name - path), path);
    HP_AUTO_FREE char *resolved = realpath(directory, NULL);
    if (!resolved || access(access(path, F_OK) == 0 ? path : resolved, W_OK) < 0)
        return hp_error_hint(hp_error_from_errno(errno, "cannot write '%s'", path),
                             "choose another place");
    *absolute = hp_format("%s/%s", hp_equal(resolved, "/") ? "" : resolved, name);
    return NULL;
}

struct hp_error *hp_output_file_write(const char *path, const char *bytes, size_t size)
{
    HP_SCOPED(hp_file_cleanup) FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fflush(file) != 0)
        return hp_error_from_errno(errno, "cannot write '%s'", path);
    return NULL;
}
