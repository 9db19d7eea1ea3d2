// How much memory a sample of addresses ranges over, and whether that shows misses of the cache.
#ifndef HP_MEASURE_FINDINGS_SPREAD_H
#define HP_MEASURE_FINDINGS_SPREAD_H

#include "symbolize/stalls/stalls.h"

// Points into the accesses of a struct hp_stalls.
typedef HP_VEC(const struct hp_access *) hp_access_list;

struct hp_spread {
    uint64_t accesses, cache_lines, pages;
    double bytes;      // that the addresses cover, without the holes between regions
    double busy_bytes; // a low estimate of the memory in which half of them lie scattered
    // Whether each address lies near the thread's last, and so may be in a cache however far they
    // all range.
    bool drifts;
    bool turns_back; // else it is a single pass
    double bytes_per_second;
    double commonest_offset_share; // of the offsets in a cache line
    double block_bytes;            // within which they stay for a whole loop; 0 if nothing says so
};

// Reorders the list.
struct hp_spread hp_spread_of(hp_access_list *accesses);

// `share` is that of the instructions in all CPU time.
bool hp_spread_shows_misses(const struct hp_spread *spread, enum hp_access_pattern pattern,
                            bool stores, double share, uint64_t cache_bytes);

// Of the largest cache that a core of this machine can use; 0 if unknown.
uint64_t hp_last_cache_bytes(void);

#endif
