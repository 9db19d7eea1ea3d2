// The names that a JIT compiler appends to /tmp/perf-PID.map: `START SIZE name`, in hexadecimal.
// The file is followed as it grows, since a compiler reuses addresses.
#ifndef HP_SYMBOLIZE_JIT_MAP_H
#define HP_SYMBOLIZE_JIT_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct hp_jit_map;

// For a live process, finds the file through its root and its own pid namespace, and ignores one
// left by an earlier process with that pid. `started_ns` is monotonic, and 0 if unknown.
HP_NEVER_NULL struct hp_jit_map *hp_jit_map_create(uint32_t pid, uint64_t started_ns, bool live);
void hp_jit_map_destroy(struct hp_jit_map *map);

const char *hp_jit_map_path(const struct hp_jit_map *map);

// Reads the lines added since the last call; if `is_final`, also one that lacks its line end.
void hp_jit_map_refresh(struct hp_jit_map *map, bool is_final);

// The latest name for an address, or NULL. It is interned, and lives as long as the map.
const char *hp_jit_map_find(const struct hp_jit_map *map, uint64_t address);

#endif
