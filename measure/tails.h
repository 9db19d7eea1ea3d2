// A thread's last stretch ends before its clock's next tick. In a thread of few samples that is
// much of its life, so the last sample stands for that time too. A CPU's clock runs on
// into the next thread, and leaves no such stretch.
#ifndef HP_MEASURE_TAILS_H
#define HP_MEASURE_TAILS_H

#include "profile/event.h"
#include "profile/profile.h"

struct hp_tails {
    HP_VEC(struct hp_last_sample {
        uint32_t row, count;
        uint64_t time_ns, period_ns;
    }) threads;
    struct hp_map by_tid;
    uint64_t weight; // that samples have gained
};

// For samples of a clock; `row` is the one of the profile that took it.
void hp_tails_add_sample(struct hp_tails *tails, const struct hp_event *event, uint32_t row);
void hp_tails_add_exit(struct hp_tails *tails, const struct hp_event *event, int64_t elapsed_ns,
                       struct hp_profile *profile);

static inline void hp_tails_deinit(struct hp_tails *tails)
{
    free(tails->threads.items);
    hp_map_deinit(&tails->by_tid);
}

#endif
