// Wakes the drain for each new mapping, in place of the ring that records them. The kernel raises
// that interrupt at each birth and exit too, and no ring's watermark can be changed. So a second
// event takes the same records into a page that nobody reads, and is closed when threads stream by.
#ifndef HP_SAMPLER_BELL_H
#define HP_SAMPLER_BELL_H

#include "sampler/event_set.h"

// Zero is one that has yet to ring.
struct hp_bell {
    // Since the pass before. The record that it rang for may have come too late for this one.
    bool has_rung;
    bool is_closed;
    int64_t counted_since_ns;
    uint64_t thread_exits;
};

// Call the first before each pass over the set's rings, and the second after it. They do nothing
// if the set has no bell.
void hp_bell_reset(struct hp_bell *bell, const struct hp_event_set *set);
void hp_bell_count_exits(struct hp_bell *bell, struct hp_event_set *set, uint64_t thread_exits,
                         int64_t now_ns);

#endif
