#include "profile/idleness.h"

#include "base/text.h"
#include "profile/selection.h"

static const double hardly_share = 0.05, mostly_share = 0.8, // of a thread's time
    busy_cpus = 0.5, saturated_cpus = 0.8;

// One socket or pipe is a peer that owes an answer. A wider set, or only an eventfd, is an event
// loop.
static bool may_be_idle(const struct hp_wait_cause *cause)
{
    return cause->awaits_work || cause->kind == HP_WAIT_THREAD || cause->kind == HP_WAIT_CHILD ||
           cause->kind == HP_WAIT_CONDITION ||
           (cause->kind == HP_WAIT_POLL &&
            (!*cause->object || hp_starts_with(cause->object, "anon_inode:")));
}

struct hp_idleness hp_idleness_of(const struct hp_run *run, struct hp_stretch stretch)
{
    struct hp_idleness idleness = {
        run, .threads = hp_alloc(run->profile->threads.count, sizeof(*idleness.threads))};
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection running = hp_select(run, (struct hp_choice){.stretch = stretch});
    HP_SCOPED(hp_selection_deinit)
    struct hp_selection waits =
        hp_select(run, (struct hp_choice){HP_CHOOSE_WAIT, .stretch = stretch});
    HP_EACH (sample, running.samples) {
        struct hp_thread_time *thread = &idleness.threads[sample->thread];
        thread->running += sample->weight * running.event->seconds_per_weight;
        thread->active += sample->weight * running.event->seconds_per_weight;
    }
    HP_EACH (sample, waits.samples) {
        struct hp_thread_time *thread = &idleness.threads[sample->thread];
        const struct hp_wait_cause *cause =
            hp_wait_cause_of(run->waits, run->profile, sample->stack);
        double seconds = sample->weight * run->waits->seconds_per_weight;
        thread->waiting += seconds;
        thread->active += may_be_idle(cause) ? 0 : seconds;
        thread->by_kind[cause->kind] += seconds;
        idleness.runnable_seconds += cause->kind == HP_WAIT_CPU ? seconds : 0;
    }
    for (size_t i = 0; i < run->profile->threads.count; i++)
        idleness.active_seconds += idleness.threads[i].active;
    idleness.running_seconds = hp_selection_cpu_seconds(&running);
    if (isnan(idleness.running_seconds) && run->utilisation) {
        HP_AUTO(hp_utilisation)
        struct hp_utilisation *part = hp_utilisation_within(run->utilisation, stretch);
        idleness.running_seconds = hp_utilisation_run_seconds(part);
    }
    idleness.busy_cpus = (idleness.running_seconds + idleness.runnable_seconds) /
                         hp_selection_wall_seconds(&running);
    return idleness;
}

static bool is_idle(const struct hp_idleness *idleness, const struct hp_thread_time *time,
                    bool is_main, const struct hp_wait_cause *cause)
{
    double life = time->running + time->waiting, waited = time->by_kind[cause->kind];
    if (cause->awaits_work || cause->kind == HP_WAIT_THREAD)
        return true;
    if (!is_main && cause->kind != HP_WAIT_CHILD)
        return time->running <= hardly_share * life;
    // It has handed its work to others.
    return (waited >= mostly_share * life || idleness->busy_cpus >= busy_cpus) &&
           idleness->active_seconds - time->active >= waited / 2;
}

enum hp_wait_role hp_wait_role_of(const struct hp_idleness *idleness, const struct hp_sample *wait)
{
    const struct hp_run *run = idleness->run;
    const struct hp_wait_cause *cause = hp_wait_cause_of(run->waits, run->profile, wait->stack);
    const struct hp_thread *thread = &run->profile->threads.items[wait->thread];
    const struct hp_thread_time *time = &idleness->threads[wait->thread];
    if (may_be_idle(cause) && is_idle(idleness, time, thread->pid == thread->tid, cause))
        return HP_WAIT_IDLE;
    bool is_own_delay = cause->kind == HP_WAIT_LOCK || cause->kind == HP_WAIT_DISK ||
                        cause->kind == HP_WAIT_PAGE_FAULT || cause->kind == HP_WAIT_CPU;
    // A thread that both works and sleeps is slowed by its sleep; one that only sleeps keeps watch.
    is_own_delay |= cause->kind == HP_WAIT_SLEEP &&
                    time->running > hardly_share * (time->running + time->waiting);
    return !is_own_delay && idleness->busy_cpus >= saturated_cpus ? HP_WAIT_BESIDE_WORK
                                                                  : HP_WAIT_DELAYS;
}
