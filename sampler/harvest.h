// A pass over a set's rings: what is copied out of them, and on how many threads.
#ifndef HP_SAMPLER_HARVEST_H
#define HP_SAMPLER_HARVEST_H

#include "sampler/short_tasks.h"
#include "sampler/waits/poller.h"

struct hp_drain_counts {
    // Without those of aids. It is the only member that may be read while the drain runs.
    _Atomic uint64_t samples;
    struct {
        uint64_t samples, weight;
        uint64_t idle_samples, idle_weight; // which are not passed on, nor in those
    } by_event[HP_MOST_CHOICES];
    uint64_t foreign_samples;            // of other programs, in a filtered set
    uint64_t shed_samples;               // taken with less stack than planned
    uint64_t fast_weight;                // of the samples that were taken at the faster rate
    uint64_t forks, fast_forks;          // the latter are those at the faster rate
    uint64_t announced[HP_STREAM_COUNT]; // as lost by the kernel, for want of room in a ring
    uint64_t dropped[HP_STREAM_COUNT];   // by us, because analysis was too far behind
    int64_t stopped_ns;
};

// One thread owns it, and may change these members between passes.
struct hp_harvest {
    const struct hp_event_set *set;
    struct hp_batch_queue *queue; // for its backlog, hints and spare blocks
    struct hp_drain_counts *counts;
    struct hp_poller *poller; // or NULL
    uint64_t since_ns;        // earlier records are discarded
    bool is_lean;             // HP_ROLE_LEAN_SAMPLES is running
    bool serves_short_tasks;  // the set's member for them is
    uint64_t serves_since_ns; // or is not
    struct hp_short_tasks tasks;

    struct hp_pass {
        bool has_mapping, has_thread; // the latter a birth or an exit
        uint64_t thread_exits;        // but of first threads
        uint64_t switches;            // off a CPU, of any program
        size_t workers;               // threads that it asked for
        int64_t shared_ns;            // the part of its time in which they could help
    } last;

    struct hp_harvest_private *private;
};

// The caller has set the first four members, and zeroed the rest.
void hp_harvest_init(struct hp_harvest *harvest);
void hp_harvest_deinit(struct hp_harvest *harvest);

// Moves the records from before `horizon_ns`, which must have passed unless the events are off, to
// `batch`. A mapping record is complete before any sample that depends on it is timed, so the batch
// holds the mappings of all its samples.
void hp_harvest_take(struct hp_harvest *harvest, uint64_t horizon_ns, struct hp_batch *batch);

#endif
