#include "sampler/import/lookahead.h"

// Naming starts at a pause, so the first ones come soon.
enum {
    FEWEST_EVENTS = 256,
    MOST_EVENTS = 4096,
    MOST_BYTES = 8 << 20
};

void hp_lookahead_add(void *context, const struct hp_event *event)
{
    struct hp_lookahead *lookahead = context;
    struct hp_batch *held = lookahead->held =
        lookahead->held ? lookahead->held : HP_NEW(struct hp_batch);
    if (lookahead->borrows && event->type == HP_EVENT_SAMPLE)
        HP_PUSH(held->events, hp_arena_copy(&held->arena, event, sizeof(*event)));
    else
        hp_batch_add(held, event);
    if (held->events.count >= HP_MIN(FEWEST_EVENTS + lookahead->passed / 4, MOST_EVENTS) ||
        held->arena.used_bytes >= MOST_BYTES)
        hp_lookahead_flush(lookahead);
}

void hp_lookahead_flush(struct hp_lookahead *lookahead)
{
    const struct hp_event_sink *sink = &lookahead->sink;
    struct hp_batch *held = lookahead->held;
    if (!held)
        return;
    hp_batch_deliver_unsorted(held, sink);
    lookahead->passed += held->events.count;
    hp_lookahead_deinit(lookahead);
    sink->pause(sink->context);
}

void hp_lookahead_deinit(struct hp_lookahead *lookahead)
{
    if (lookahead->held)
        hp_batch_destroy(HP_MOVE(lookahead->held));
}
