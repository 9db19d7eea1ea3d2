#include "measure/tails.h"

enum {
    FEW_SAMPLES = 20
};

void hp_tails_add_sample(struct hp_tails *tails, const struct hp_event *event, uint32_t row)
{
    uint64_t index = HP_FIND_OR_PUSH(&tails->by_tid, event->tid, 0, tails->threads, {0});
    struct hp_last_sample *last = &tails->threads.items[index];
    *last = (struct hp_last_sample){row, last->count + 1, event->time_ns,
                                    event->sample.of_cpu ? 0 : event->sample.period};
}

// After more than a period, the thread has waited, or a tick fell where it could not be seen.
void hp_tails_add_exit(struct hp_tails *tails, const struct hp_event *event, int64_t elapsed_ns,
                       struct hp_profile *profile)
{
    uint64_t known = hp_map_get(&tails->by_tid, event->tid, 0);
    if (!known)
        return;
    struct hp_last_sample *last = &tails->threads.items[known - 1];
    uint64_t tail_ns = event->time_ns - last->time_ns;
    if (last->count <= FEW_SAMPLES && tail_ns < last->period_ns) {
        profile->samples.items[last->row].weight += tail_ns;
        hp_moments_add(&profile->moments, elapsed_ns, last->row, 0, tail_ns);
        tails->weight += tail_ns;
    }
    *last = (struct hp_last_sample){0};
}
