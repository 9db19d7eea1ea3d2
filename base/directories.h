// Making directories.
#ifndef HP_BASE_DIRECTORIES_H
#define HP_BASE_DIRECTORIES_H

#include <sys/types.h>

#include "base/error.h"

// Creates the missing directories that lead to the last part of `path`.
HP_MUST_USE struct hp_error *hp_make_parents(const char *path, mode_t mode);

#endif
