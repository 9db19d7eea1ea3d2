// Converts a trace's timestamps to its primary clock, by the snapshots seen so far.
// Zero is a trace on boot time, without snapshots.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_CLOCKS_H
#define HP_SAMPLER_IMPORT_PERFETTO_CLOCKS_H

#include "base/map.h"
#include "base/ranges.h"
#include "perfetto.pb-c.h"

enum {
    HP_CLOCK_REALTIME = 1,
    HP_CLOCK_MONOTONIC_RAW = 5,
    HP_CLOCK_BOOTTIME = 6,
    HP_CLOCK_FIRST_SCOPED = 64, // ids from here to 127 mean something to one sequence only
    HP_CLOCK_FIRST_CUSTOM = 128,
};

struct hp_clocks {
    uint32_t primary;      // 0 for boot time
    bool primary_is_fixed; // by a conversion
    // A range per snapshot that holds both of two clocks: its start on one, its value on the other.
    HP_VEC(hp_ranges) links;
    struct hp_map link_by_clocks;
    HP_VEC(struct hp_clock_encoding {
        uint64_t unit_ns;
        uint64_t last_ns;
        bool is_incremental;
    }) encodings;
    struct hp_map encoding_by_clock;
};

// What the functions below call a clock.
static inline uint64_t hp_clock_key(uint32_t id, uint32_t sequence)
{
    return hp_pair(id >= HP_CLOCK_FIRST_SCOPED && id < HP_CLOCK_FIRST_CUSTOM ? sequence : 0, id);
}

void hp_clocks_add_snapshot(struct hp_clocks *clocks, const Pf__ClockSnapshot *snapshot,
                            uint32_t sequence);

// Notes that two clocks showed these times at once.
void hp_clocks_link(struct hp_clocks *clocks, uint64_t from, uint64_t from_ns, uint64_t to,
                    uint64_t to_ns);

// Negative if no snapshots lead to the primary clock, or the time is out of range. Each timestamp
// of an incremental clock must be converted once, in order.
int64_t hp_clocks_convert(struct hp_clocks *clocks, uint64_t clock, uint64_t timestamp);

static inline uint64_t hp_clocks_primary(const struct hp_clocks *clocks)
{
    return clocks->primary ? clocks->primary : HP_CLOCK_BOOTTIME;
}

void hp_clocks_deinit(struct hp_clocks *clocks);

#endif
