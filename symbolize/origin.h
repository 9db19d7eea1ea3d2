// What this machine has in common with the one that made a recording.
#ifndef HP_SYMBOLIZE_ORIGIN_H
#define HP_SYMBOLIZE_ORIGIN_H

#include "base/memory.h"
#include "profile/event.h"

bool hp_origin_is_this_host(const struct hp_origin *origin);

// The same host name and kernel release.
bool hp_origin_is_this_kernel(const struct hp_origin *origin);

// Where perf keeps its copy of a file that it recorded. `kind` is "elf", "debug", "vdso" or
// "kallsyms". The file may not exist. The caller frees the path.
HP_NEVER_NULL char *hp_perf_cache_path(const struct hp_build_id *id, const char *kind);

#endif
