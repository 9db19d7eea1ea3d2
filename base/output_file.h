// Files that are written for the user.
#ifndef HP_BASE_OUTPUT_FILE_H
#define HP_BASE_OUTPUT_FILE_H

#include <sys/stat.h>

#include "base/error.h"

// Creates the missing directories that lead to the last part of `path`.
HP_MUST_USE struct hp_error *hp_make_parents(const char *path, mode_t mode);

// For use before the work, so that a bad path costs no measurement. Gives the absolute path, which
// the caller frees, unless `absolute` is NULL.
HP_MUST_USE struct hp_error *hp_output_file_check(const char *path, char **absolute);

// Writes beside the file and renames, so that a failure leaves what was there. A `mode` of 0 keeps
// the file's own. Devices, pipes and files in a read-only directory are written in place.
HP_MUST_USE struct hp_error *hp_output_file_write(const char *path, const void *bytes, size_t size,
                                                  mode_t mode);

#endif
