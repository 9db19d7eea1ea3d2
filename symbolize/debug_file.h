// A file of debug information that belongs to a binary, or the reason that there is none.
#ifndef HP_SYMBOLIZE_DEBUG_FILE_H
#define HP_SYMBOLIZE_DEBUG_FILE_H

#include "profile/profile.h"
#include "symbolize/binary.h"

// Zero is one that has not been looked for.
struct hp_debug_file {
    Elf *elf; // NULL unless it was found
    int fd;
    struct stat status;
    char *path; // of the file; else of the candidate that `gap` is about, or NULL
    enum hp_debug_gap gap;
};

// What vouches for a file: its build id, or failing that its checksum. With neither, any will do.
struct hp_debug_proof {
    struct hp_build_id id;
    const uint32_t *crc;
};

// These do nothing once a file is found, and return whether one is.

// Looks in the target's root, then in ours. Takes `path`.
bool hp_debug_file_try(struct hp_debug_file *file, const struct hp_binary *binary, char *path,
                       const struct hp_debug_proof *proof);

// Looks where packages and perf keep such files. An absent one is not noted as a gap.
bool hp_debug_file_try_id(struct hp_debug_file *file, const struct hp_binary *binary,
                          const struct hp_build_id *id);

// Asks debuginfod, if the user wants that. It may wait for the network.
bool hp_debug_file_fetch(struct hp_debug_file *file, const struct hp_build_id *id);

void hp_debug_file_deinit(struct hp_debug_file *file);

#endif
