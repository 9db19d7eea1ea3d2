// Reading small files, such as those of /proc and /sys, and writing to descriptors.
#ifndef HP_BASE_FILES_H
#define HP_BASE_FILES_H

#include <stdbool.h>

#include "base/cleanup.h"

// The whole file with a NUL after it, which the caller frees; or NULL with errno set.
// `size` may be NULL.
HP_MUST_USE HP_PRINTF(2) char *hp_read_file(size_t *size, const char *path_format, ...);

// The decimal number that a file starts with, or `missing`.
HP_PRINTF(2) long hp_read_number(long missing, const char *path_format, ...);

// What follows the last slash.
const char *hp_basename(const char *path);

// After a failed read or write: whether it is worth repeating. It waits for a descriptor that does
// not block, as others may hand us.
bool hp_became_ready(int fd, short events);

// Returns false with errno set.
bool hp_write_all(int fd, const void *bytes, size_t size);

#endif
