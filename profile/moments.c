#include "profile/moments.h"

static void place(struct hp_moments *moments, struct hp_moment moment)
{
    unsigned *latest = &moments->latest.items[moment.sample];
    struct hp_moment *known = *latest ? &moments->rows.items[*latest - 1] : NULL;
    if (known && known->tick == moment.tick) {
        known->count += moment.count;
        known->weight += moment.weight;
    } else {
        *latest = HP_PUSH(moments->rows, moment) + 1;
    }
}

void hp_moments_coarsen(struct hp_moments *moments, int64_t tick_ns)
{
    moments->tick_ns = HP_MAX(moments->tick_ns, HP_FINEST_TICK_NS);
    for (; moments->tick_ns < tick_ns; moments->tick_ns *= 2) {
        HP_EACH (latest, moments->latest)
            *latest = 0;
        size_t count = moments->rows.count;
        moments->rows.count = 0;
        for (size_t i = 0; i < count; i++) {
            moments->rows.items[i].tick /= 2;
            place(moments, moments->rows.items[i]);
        }
    }
}

void hp_moments_add(struct hp_moments *moments, int64_t time_ns, uint32_t sample, uint64_t count,
                    uint64_t weight)
{
    while (moments->latest.count <= sample)
        HP_PUSH(moments->latest, 0);
    hp_moments_coarsen(moments, time_ns / UINT32_MAX + 1);
    // Making room for a quarter of the budget keeps coarsening rare.
    if (moments->rows.count >= moments->latest.count + HP_SPARE_MOMENTS)
        while (moments->rows.count > moments->latest.count + HP_SPARE_MOMENTS * 3 / 4)
            hp_moments_coarsen(moments, 2 * moments->tick_ns);
    place(moments, (struct hp_moment){sample, time_ns / moments->tick_ns, count, weight});
}

void hp_moments_deinit(struct hp_moments *moments)
{
    free(moments->rows.items);
    free(moments->latest.items);
    *moments = (struct hp_moments){0};
}
