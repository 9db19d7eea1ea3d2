// Finds the file behind a mapping, or says why it cannot: never another file of the same name.
#ifndef HP_SYMBOLIZE_MAPPED_FILE_H
#define HP_SYMBOLIZE_MAPPED_FILE_H

#include "profile/profile.h"
#include "symbolize/binary.h"

// The mapping's path without the kernel's " (deleted)". The caller frees it.
HP_NEVER_NULL char *hp_mapped_path(const struct hp_map_event *map);

// A NULL `origin` says that the event's pid and time are of this machine now. Sets `*gap` if it
// returns NULL.
struct hp_binary *hp_mapped_file_open(const struct hp_event *event, const struct hp_origin *origin,
                                      enum hp_name_gap *gap);

// The root directory of a running process if it differs from ours; else -1.
int hp_open_foreign_root(uint32_t pid);

#endif
