#include "profile/moments.h"

static void place(struct hp_moments *moments, struct hp_moment moment)
{
    unsigned *latest = &moments->latest.items[moment.sample];
    struct hp_moment *known = *latest ? &moments->rows.items[*latest - 1] : NULL;
    if (known && known->tick == moment.tick && known->more_ticks == moment.more_ticks) {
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
            struct hp_moment moment = moments->rows.items[i];
            moment.more_ticks = (moment.more_ticks + moment.tick % 2) / 2;
            moment.tick /= 2;
            place(moments, moment);
        }
    }
}

static void add(struct hp_moments *moments, int64_t time_ns, int64_t length_ns, uint32_t sample,
                uint64_t count, uint64_t weight)
{
    HP_FILL_UP(moments->latest, sample + 1);
    hp_moments_coarsen(moments, (time_ns + length_ns) / (UINT32_MAX - 1) + 1);
    // Making room for a quarter of the budget keeps coarsening rare.
    if (moments->rows.count >= moments->latest.count + HP_SPARE_MOMENTS)
        while (moments->rows.count > moments->latest.count + HP_SPARE_MOMENTS * 3 / 4)
            hp_moments_coarsen(moments, 2 * moments->tick_ns);
    // It takes the ticks whose middles it covers, or else the one of its own middle.
    int64_t tick_ns = moments->tick_ns, margin_ns = HP_MIN(length_ns, tick_ns) / 2;
    int64_t first = (time_ns + margin_ns) / tick_ns,
            last = (time_ns + length_ns - margin_ns - 1) / tick_ns;
    place(moments, (struct hp_moment){sample, first, count, weight, HP_MAX(last - first, 0)});
}

void hp_moments_add(struct hp_moments *moments, int64_t time_ns, uint32_t sample, uint64_t count,
                    uint64_t weight)
{
    add(moments, time_ns, 0, sample, count, weight);
}

void hp_moments_add_wait(struct hp_moments *moments, int64_t start_ns, uint32_t sample,
                         uint64_t count, int64_t length_ns)
{
    add(moments, start_ns, length_ns, sample, count, length_ns);
}

void hp_moments_merge(struct hp_moments *into, const struct hp_moments *from,
                      const uint32_t *samples)
{
    if (from->tick_ns)
        hp_moments_coarsen(into, from->tick_ns);
    HP_EACH (moment, from->rows)
        add(into, moment->tick * from->tick_ns, (moment->more_ticks + 1LL) * from->tick_ns,
            samples[moment->sample], moment->count, moment->weight);
}

double hp_moment_share(const struct hp_moments *moments, const struct hp_moment *moment,
                       struct hp_stretch stretch)
{
    int64_t start_ns = moment->tick * moments->tick_ns,
            length_ns = moment->more_ticks ? (moment->more_ticks + 1LL) * moments->tick_ns : 1;
    return (double)hp_stretch_overlap_ns(stretch, start_ns, start_ns + length_ns) / length_ns;
}

void hp_moments_deinit(struct hp_moments *moments)
{
    free(moments->rows.items);
    free(moments->latest.items);
    *moments = (struct hp_moments){0};
}
