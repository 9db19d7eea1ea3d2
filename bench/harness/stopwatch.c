#include "bench/harness/stopwatch.h"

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

void hp_stopwatch_start(struct hp_stopwatch *watch)
{
    if (watch->running)
        return;
    watch->running = true;
    watch->span = watch->log ? open_span(watch) : NULL;
    getrusage(RUSAGE_SELF, &watch->usage);
    if (watch->counters)
        hp_counters_enable(watch->counters, true);
    watch->cpu_ns = hp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    watch->wall_ns = hp_now_ns();
    if (watch->span)
        atomic_store_explicit(&watch->span->start_ns, watch->wall_ns, memory_order_release);
}

void hp_stopwatch_stop(struct hp_stopwatch *watch)
{
    if (!watch->running)
        return;
    int64_t wall_ns = hp_now_ns();
    if (watch->span)
        watch->span->end_ns = wall_ns;
    int64_t cpu_ns = hp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (watch->counters)
        hp_counters_enable(watch->counters, false);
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
