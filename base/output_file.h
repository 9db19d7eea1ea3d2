// Files that are written for the user.
#ifndef HP_BASE_OUTPUT_FILE_H
#define HP_BASE_OUTPUT_FILE_H

#include <sys/stat.h>

#include "base/error.h"

// Creates the missing directories that lead to the last part of `path`.
HP_MUST_USE struct hp_error *hp_make_parents(const char *path, mode_t mode);

// For use before the work, so that a bad path costs no measurement. Gives the absolute path, which
// the caller frees, unless `absolute` is NULL. No result may replace a database, a program or a
// recording.
HP_MUST_USE struct hp_error *hp_output_file_check(const char *path, char **absolute);

// Fails if `path` and `other` name one file, or will once it exists. `role` is what `other` is to
// the user: "the input".
HP_MUST_USE struct hp_error *hp_output_file_spare(const char *path, const char *other,
                                                  const char *role);

// The name of the format that the file's name implies, whether or not hotprof has it; or NULL.
const char *hp_output_file_format(const char *path);

struct hp_output_file;

// What is written goes beside the file, and replaces it only on commit, so that a failure leaves
// what was there. Devices, pipes and open descriptors are written directly. A name that ends in
// .gz is compressed. A `mode` of 0 keeps the file's own.
HP_MUST_USE struct hp_error *hp_output_file_open(const char *path, mode_t mode,
                                                 struct hp_output_file **out);

// Borrows a descriptor that is open already.
HP_NEVER_NULL struct hp_output_file *hp_output_file_over(int fd);

// It lasts until the commit, which reports any failure to write.
FILE *hp_output_file_stream(struct hp_output_file *file);
HP_MUST_USE struct hp_error *hp_output_file_commit(struct hp_output_file *file);

// Drops what was not committed.
void hp_output_file_destroy(struct hp_output_file *file);
HP_DEFINE_CLEANUP(hp_output_file, hp_output_file_destroy)

// All of that at once.
HP_MUST_USE struct hp_error *hp_output_file_write(const char *path, const void *bytes, size_t size,
                                                  mode_t mode);

#endif
