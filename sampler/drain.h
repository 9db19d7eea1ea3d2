// The thread that empties the rings. It does nothing else, since a ring may last only milliseconds.
#ifndef HP_SAMPLER_DRAIN_H
#define HP_SAMPLER_DRAIN_H

#include "sampler/harvest.h"

struct hp_drain;

// Batches rise in time, but for a record that the kernel was still writing when one was taken. The
// arguments must outlive the drain; `poller` may be NULL. The set may have a successor when it has
// stopped.
HP_MUST_USE struct hp_error *hp_drain_start(struct hp_event_set *set, struct hp_batch_queue *queue,
                                            struct hp_poller *poller,
                                            struct hp_drain_counts *counts, struct hp_drain **out);

// Disables the events, empties the rings a last time and frees the drain. Accepts NULL.
void hp_drain_stop(struct hp_drain *drain);

#endif
