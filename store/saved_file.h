// A run in a file of its own, for when the database fails. The file is the run's blob.
#ifndef HP_STORE_SAVED_FILE_H
#define HP_STORE_SAVED_FILE_H

#include "base/error.h"
#include "profile/run.h"

// Writes a new file in the first directory that takes it: `unstored` in the user's data directory,
// $TMPDIR, /tmp, the working directory, /dev/shm. The caller frees `*path`.
HP_MUST_USE struct hp_error *hp_saved_file_write(const struct hp_run *run, char **path);

#endif
