// Holds events back, so that a sink can be told to expect many at once.
#ifndef HP_SAMPLER_IMPORT_LOOKAHEAD_H
#define HP_SAMPLER_IMPORT_LOOKAHEAD_H

#include "sampler/batch.h"

// Set the first member and zero the rest.
struct hp_lookahead {
    struct hp_event_sink sink;
    bool borrows; // what samples point to lasts until the flush, and is not copied
    struct hp_batch *held;
    size_t passed;
};

// A sink's consume(), whose context is the lookahead.
void hp_lookahead_add(void *context, const struct hp_event *event);

// Hands on what it holds, in the order that it came, and then calls the sink's pause().
void hp_lookahead_flush(struct hp_lookahead *lookahead);

void hp_lookahead_deinit(struct hp_lookahead *lookahead);

#endif
