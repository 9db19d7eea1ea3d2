#include "bench/harness/stopwatch.h"

#include <math.h>

#include "base/clock.h"

static struct hp_loop_span *open_span(const struct hp_stopwatch *watch)
{
    struct hp_loop_span *span = &watch->log->spans[watch->log->count % HP_LOOP_LOG_SPANS];
    span->start_ns = span->end_ns = UINT64_MAX;
    span->pid = watch->pid;
    span->benchmark = watch->benchmark;
    watch->log->count++;
    return span;
}

static void set_counting(struct hp_stopwatch *watch, bool counting)
{
    if (!watch->counters || watch->counting == counting)
        return;
    watch->counting = counting;
    watch->counter_starts += counting;
    hp_counters_enable(watch->counters, counting);
}

void hp_stopwatch_start(struct hp_stopwatch *watch)
{
    if (watch->running)
        return;
    watch->running = true;
    watch->span = watch->log ? open_span(watch) : NULL;
    set_counting(watch, true);
    getrusage(RUSAGE_SELF, &watch->usage);
    watch->cpu_ns = hp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    watch->wall_ns = hp_now_ns();
    if (watch->span)
        atomic_store_explicit(&watch->span->start_ns, watch->wall_ns, memory_order_release);
}

void hp_stopwatch_lap(struct hp_stopwatch *watch)
{
    if (!watch->running)
        return;
    int64_t wall_ns = hp_now_ns();
    if (watch->span)
        watch->span->end_ns = wall_ns;
    int64_t cpu_ns = hp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    struct rusage now;
    getrusage(RUSAGE_SELF, &now);
    const struct rusage *then = &watch->usage;
    const struct hp_timed_batch span = {
        .wall_ns = wall_ns - watch->wall_ns,
        .cpu_ns = cpu_ns - watch->cpu_ns,
        .faults = now.ru_minflt + now.ru_majflt - then->ru_minflt - then->ru_majflt,
        .waits = now.ru_nvcsw - then->ru_nvcsw,
        .preemptions = now.ru_nivcsw - then->ru_nivcsw,
        .spans = 1,
    };
    hp_timed_batch_add(&watch->total, &span);
    watch->running = false;
}

void hp_stopwatch_stop(struct hp_stopwatch *watch)
{
    hp_stopwatch_lap(watch);
    set_counting(watch, false);
}

static double unscaled(const struct hp_counter_group *group, size_t event)
{
    return group->values[event] * group->running_seconds / group->wanted_seconds;
}

// What the switching added is found by switching as often again, with nothing in between.
void hp_stopwatch_read_counters(struct hp_stopwatch *watch, hp_counter_groups *groups)
{
    hp_counters_read(watch->counters);
    HP_AUTO_FREE struct hp_counter_group *before =
        hp_memdup(groups->items, groups->count * sizeof(*before));
    struct hp_stopwatch idle = {.counters = watch->counters};
    while (idle.counter_starts < watch->counter_starts) {
        hp_stopwatch_start(&idle);
        hp_stopwatch_stop(&idle);
    }
    hp_counters_read(watch->counters);
    for (size_t g = 0; g < groups->count; g++) {
        struct hp_counter_group *loop = &before[g], *both = &groups->items[g];
        double scale = (both->wanted_seconds - loop->wanted_seconds) /
                       (both->running_seconds - loop->running_seconds);
        for (size_t i = 0; i < loop->count; i++) {
            double added = (unscaled(both, i) - unscaled(loop, i)) * scale;
            if (isfinite(added))
                loop->values[i] = fmax(0, loop->values[i] - added);
        }
        *both = *loop;
    }
}
