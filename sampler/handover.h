// A new thread gets a copy of each of its parent's events, which can cost more than its work. This
// replaces a target's events with those of whole CPUs. Opening and closing take longer than a ring
// lasts, and so are done on a thread of its own.
#ifndef HP_SAMPLER_HANDOVER_H
#define HP_SAMPLER_HANDOVER_H

#include "sampler/event_set.h"

struct hp_handover;

// NULL if it cannot begin.
struct hp_handover *hp_handover_begin(struct hp_event_set *set);

// The set's successor, not yet started; NULL until that is open, or if it cannot be.
struct hp_event_set *hp_handover_successor(const struct hp_handover *handover);

// Call it once the successor has taken over, and nothing uses the old events or rings.
void hp_handover_complete(struct hp_handover *handover);

// Waits for the thread. A successor that took over is left in the old set. Accepts NULL.
void hp_handover_destroy(struct hp_handover *handover);

#endif
