// From the kernel's records in a perf.data file, which may mix several events, to our events.
#ifndef HP_SAMPLER_IMPORT_PERF_EVENTS_H
#define HP_SAMPLER_IMPORT_PERF_EVENTS_H

#include "sampler/import/perf_header.h"

// Set the first two members and zero the rest.
struct hp_perf_events {
    struct hp_perf_header *header;
    struct hp_event_sink sink;
    struct hp_map last_count; // of each counter that samples read, plus one
    uint64_t orphans;         // samples of an event that the header lacks
};

// Gives when a record happened, or 0 if it should be delivered where it stands.
HP_MUST_USE struct hp_error *hp_perf_events_time(struct hp_perf_events *self, const void *record,
                                                 size_t size, uint64_t *time_ns);

// Hands the record's events to the sink's consume(), and counts losses in the header.
HP_MUST_USE struct hp_error *hp_perf_events_deliver(struct hp_perf_events *self, const void *record,
                                                    size_t size);

void hp_perf_events_deinit(struct hp_perf_events *self);

#endif
