// Memory and branch counts by event, thread and location, and the run's "memory" section:
//
//     {"events": [{"event": 0, "filtered": false, "times_misses_only": true,
//                  "rows": [{"tid": 7, "location": 12, "ops": 3, "loads": 1, "l2": 1}]}]}
//
// `event` and `location` index the run's profile. A row has the counters that are not 0.
#ifndef HP_PROFILE_MEMORY_H
#define HP_PROFILE_MEMORY_H

#include "profile/event.h"
#include "profile/run.h"
#include "sampler/memory_counts.h"

// How to read the samples of an event.
struct hp_memory_source {
    enum hp_ibs_unit ibs;
    bool has_errata;
    bool filtered; // only slow accesses are sampled
};

struct hp_memory_tally;

HP_NEVER_NULL struct hp_memory_tally *hp_memory_tally_create(void);
void hp_memory_tally_destroy(struct hp_memory_tally *tally);

// Ignores a sample that has neither IBS registers nor a data source.
void hp_memory_tally_add(struct hp_memory_tally *tally, const struct hp_memory_source *source,
                         const struct hp_event *event, uint32_t location);

// Writes the section, if anything was counted. `event_places` gives the index that each event has
// in the profile by now; NULL if it is unchanged.
void hp_memory_tally_finish(const struct hp_memory_tally *tally, const uint32_t *event_places,
                            struct hp_run *run);

bool hp_memory_is_measured(const struct hp_run *run);

struct hp_memory_row {
    uint32_t tid, location;
    struct hp_memory_counts counts;
};

struct hp_memory_table {
    bool filtered, times_misses_only;
    struct hp_memory_counts whole;
    HP_VEC(struct hp_memory_row) rows;
};

// Reads one event's part of the section back; it has no rows if there is none.
struct hp_memory_table hp_memory_table_read(const struct hp_run *run, uint32_t event);
void hp_memory_table_deinit(struct hp_memory_table *table);

#endif
