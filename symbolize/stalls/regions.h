// What live processes have mapped besides code. The kernel is not asked for records of that, which
// would slow every mmap and brk; a process's list is read now and then, once something in it is
// hot.
#ifndef HP_SYMBOLIZE_STALLS_REGIONS_H
#define HP_SYMBOLIZE_STALLS_REGIONS_H

#include "base/ranges.h"
#include "profile/findings.h"

enum {
    HP_REGION_SLOTS = 64
};

// Zero knows nothing yet.
struct hp_regions {
    struct hp_string_table paths;
    struct hp_process_regions {
        uint32_t pid;
        uint64_t lookups, misses; // since it was read
        hp_ranges ranges;         // the value is a path's id
    } slots[HP_REGION_SLOTS];
};

// `*path` is set for a file, and lives as long as `regions`. `*region` is set if one has the
// address.
enum hp_data_kind hp_regions_find(struct hp_regions *regions, uint32_t pid, uint64_t address,
                                  const char **path, struct hp_range *region);
void hp_regions_deinit(struct hp_regions *regions);

#endif
