#include "sampler/bell.h"

#include "base/clock.h"

enum {
    MOST_EXITS_A_SECOND = 128
};

void hp_bell_reset(struct hp_bell *bell, const struct hp_event_set *set)
{
    bell->has_rung = false;
    for (size_t i = 0; i < set->cpus.count; i++)
        bell->has_rung |= hp_ring_discard(hp_event_set_ring(set, i, HP_STREAM_BELL));
}

void hp_bell_count_exits(struct hp_bell *bell, struct hp_event_set *set, uint64_t thread_exits,
                         int64_t now_ns)
{
    if (bell->is_closed || !set->plan.ring_bytes[HP_STREAM_BELL])
        return;
    if (now_ns - bell->counted_since_ns > HP_NS_PER_SECOND) {
        bell->counted_since_ns = now_ns;
        bell->thread_exits = 0;
    }
    bell->thread_exits += thread_exits;
    bell->is_closed = bell->thread_exits >= MOST_EXITS_A_SECOND;
    if (bell->is_closed)
        hp_event_set_close(set, HP_ROLE_BELL);
}
