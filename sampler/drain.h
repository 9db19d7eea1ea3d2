// The thread that empties the rings. It does nothing else, since a ring may last only milliseconds.
#ifndef HP_SAMPLER_DRAIN_H
#define HP_SAMPLER_DRAIN_H

#include "sampler/waits/poller.h"

struct hp_drain_counts {
    // Without those of aids. It is the only member that may be read while the thread runs.
    _Atomic uint64_t samples;
    struct {
        uint64_t samples, weight;
        uint64_t idle_samples, idle_weight; // which are not passed on, nor in those
    } by_event[HP_MOST_CHOICES];
    uint64_t shed_samples; // taken with less stack than planned
    uint64_t fast_weight;  // of the samples that were taken at the faster rate
    uint64_t forks;
    uint64_t announced[HP_STREAM_COUNT]; // as lost by the kernel, for want of room in a ring
    uint64_t dropped[HP_STREAM_COUNT];   // by us, because analysis was too far behind
    int64_t stopped_ns;
};

struct hp_drain;

// Batches rise in time, but for a record that the kernel was still writing when one was taken. The
// arguments must outlive the drain; `poller` may be NULL.
HP_MUST_USE struct hp_error *hp_drain_start(const struct hp_event_set *set,
                                            struct hp_batch_queue *queue, struct hp_poller *poller,
                                            struct hp_drain_counts *counts, struct hp_drain **out);

// Disables the events, empties the rings a last time and frees the drain. Accepts NULL.
void hp_drain_stop(struct hp_drain *drain);

#endif
