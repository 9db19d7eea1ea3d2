// The names that a JIT compiler appends to /tmp/perf-PID.map: `START SIZE name`, in hexadecimal.
// The file is followed as it grows, since a compiler reuses addresses. A long backlog is read on a
// thread of its own, and what was asked meanwhile is answered at the end.
#ifndef HP_SYMBOLIZE_JIT_MAP_H
#define HP_SYMBOLIZE_JIT_MAP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct hp_jit_map;

// What a forked process has of its parent's code. Zero is nothing.
struct hp_jit_heritage {
    struct hp_jit_map *map;
    uint64_t position; // how much of the map had been written by the fork
};

// For a live process, finds the file through its root and its own pid namespace, and ignores one
// left by an earlier process with that pid. `started_ns` is monotonic, and 0 if unknown.
HP_NEVER_NULL struct hp_jit_map *hp_jit_map_create(uint32_t pid, uint64_t started_ns, bool live,
                                                   struct hp_jit_heritage heritage);
void hp_jit_map_destroy(struct hp_jit_map *map);

const char *hp_jit_map_path(const struct hp_jit_map *map);

// For a child that is forked now.
struct hp_jit_heritage hp_jit_map_bequeath(struct hp_jit_map *map);

// Takes in the lines added since the last call.
void hp_jit_map_refresh(struct hp_jit_map *map);

// Stands for the name that an address has now, known or not. Never 0.
uint32_t hp_jit_map_label(struct hp_jit_map *map, uint64_t address);

// For when the process is gone: reads the rest, if anything may need it, and closes the file.
void hp_jit_map_close(struct hp_jit_map *map);

// Finds the labels' names. Returns whether the process had a map, or inherited one.
bool hp_jit_map_finish(struct hp_jit_map *map);

// After that: a label's name, which lives as long as the map and its ancestors; or NULL.
const char *hp_jit_map_name(const struct hp_jit_map *map, uint32_t label);

#endif
