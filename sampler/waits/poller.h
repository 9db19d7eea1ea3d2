// The thread that looks at blocked threads, once in each wait and on a jittered tick, and gives
// what it finds as events. It learns who is blocked from the rings, ahead of the drain.
#ifndef HP_SAMPLER_WAITS_POLLER_H
#define HP_SAMPLER_WAITS_POLLER_H

#include "sampler/event_set.h"

struct hp_poller;

// `existing` are processes whose threads may be blocked already. `set` and `queue`, which gives
// its hints, must outlive the poller.
HP_MUST_USE struct hp_error *hp_poller_start(const struct hp_event_set *set,
                                             const struct hp_batch_queue *queue,
                                             const hp_pids *existing, struct hp_poller **out);

// Call it before each pass over the rings. Returns a batch with all that was found before
// `*now_ns`, which it sets.
HP_NEVER_NULL struct hp_batch *hp_poller_take(struct hp_poller *poller, uint64_t *now_ns);

// Reads the switches that are still in the rings of `set`, which it follows from then on. Call it
// when the set's lineage has grown, before those are released.
void hp_poller_read_again(struct hp_poller *poller, const struct hp_event_set *set);

// Accepts NULL.
void hp_poller_stop(struct hp_poller *poller);

#endif
