#include "measure/waits/wakeups.h"

#include <math.h>

static const double least_excess_ns = 5e6, longest_wakeup_ns = 40e3, least_share_left = 0.5;

static bool is_blocked(const struct hp_run *run, const struct hp_sample *wait)
{
    return hp_wait_cause_of(run->waits, run->profile, wait->stack)->kind != HP_WAIT_CPU;
}

void hp_waits_deduct_wakeups(struct hp_run *run)
{
    if (!run->waits || run->utilisation->lost_events)
        return;
    hp_samples *waits = &run->waits->samples;
    double excess_ns = 1e9 * (run->cpu_seconds - hp_utilisation_run_seconds(run->utilisation)),
           wakeups = 0;
    HP_EACH (wait, *waits)
        wakeups += is_blocked(run, wait) ? wait->count : 0;
    if (!(excess_ns >= least_excess_ns) || !wakeups)
        return;
    double each_ns = fmin(excess_ns / wakeups, longest_wakeup_ns);
    HP_AUTO_FREE double *deducted_share = hp_alloc(waits->count, sizeof(*deducted_share));
    HP_EACH (wait, *waits)
        if (wait->weight && is_blocked(run, wait))
            deducted_share[wait - waits->items] =
                fmin(each_ns * wait->count / wait->weight, 1 - least_share_left);
    HP_EACH (moment, run->waits->moments.rows) {
        struct hp_sample *wait = &waits->items[moment->sample];
        uint64_t deducted =
            HP_MIN((uint64_t)(moment->weight * deducted_share[moment->sample]), wait->weight);
        moment->weight -= deducted;
        wait->weight -= deducted;
    }
}
