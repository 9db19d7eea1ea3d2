// Debug files from the servers in DEBUGINFOD_URLS. Distributions set that variable for everyone, so
// none is asked unless HOTPROF_DEBUGINFOD is set too.
#ifndef HP_SYMBOLIZE_DWARF_DEBUGINFOD_H
#define HP_SYMBOLIZE_DWARF_DEBUGINFOD_H

#include "profile/event.h"

bool hp_debuginfod_is_wanted(void);

// Waits for the download. Returns a descriptor of the cached file, or -1 with errno set: ELIBACC
// without the library, ENOSYS without servers, ENOENT if none has the file.
int hp_debuginfod_fetch(const struct hp_build_id *id);

#endif
