// What one sample of IBS or PEBS says of memory and branches.
#ifndef HP_SAMPLER_MEMORY_COUNTS_H
#define HP_SAMPLER_MEMORY_COUNTS_H

#include "profile/event.h"
#include "profile/memory.h"
#include "sampler/ibs.h"

// How to read the samples of an event.
struct hp_memory_source {
    enum hp_ibs_unit ibs;
    bool has_errata;
    bool filtered; // only slow accesses are sampled
};

// These give the counts of one sample, and return false if it tells nothing.
bool hp_memory_counts_of_ibs(enum hp_ibs_unit unit, const void *raw, size_t size, bool has_errata,
                             struct hp_memory_counts *out);

// From its IBS record, or else from its data source and weight.
bool hp_memory_counts_of_sample(const struct hp_memory_source *source,
                                const struct hp_sample_event *sample, struct hp_memory_counts *out);

// The address of a sampled load or store, from the same; or 0.
uint64_t hp_data_address_of_sample(const struct hp_memory_source *source,
                                   const struct hp_sample_event *sample);

#endif
