#include "profile/schedule.h"

struct hp_schedule hp_schedule_of(struct hp_utilisation *utilisation)
{
    utilisation->resolution_ns = HP_FINEST_SPAN_NS;
    return (struct hp_schedule){.utilisation = utilisation};
}

void hp_schedule_deinit(struct hp_schedule *schedule)
{
    free(schedule->waits.items);
    free(schedule->slices.items);
}

static struct hp_slice *slice_of(struct hp_schedule *schedule, unsigned cpu)
{
    while (schedule->slices.count <= cpu)
        HP_PUSH(schedule->slices, {.thread = HP_NOBODY});
    return &schedule->slices.items[cpu];
}

const struct hp_slice *hp_schedule_slice(struct hp_schedule *schedule, unsigned cpu)
{
    return slice_of(schedule, cpu);
}

void hp_schedule_wait(struct hp_schedule *schedule, int thread, enum hp_wait_state state,
                      int64_t time_ns)
{
    HP_FILL_UP(schedule->waits, thread + 1);
    struct hp_wait *wait = &schedule->waits.items[thread];
    if (wait->state != HP_NOT_WAITING) {
        struct hp_span span = {wait->since_ns, .length_ns = HP_MAX(time_ns - wait->since_ns, 0)};
        hp_add_span(wait->state == HP_PREEMPTED ? &span.preempted_ns : &span.blocked_ns,
                    schedule->blind_ns - wait->blind_before_ns, span.length_ns);
        hp_utilisation_add(schedule->utilisation, &schedule->utilisation->threads.items[thread],
                           span);
        if (schedule->listener.ended)
            schedule->listener.ended(schedule->listener.context, thread, wait->state,
                                     wait->since_ns, span.preempted_ns + span.blocked_ns);
    }
    *wait = (struct hp_wait){state, time_ns, schedule->blind_ns};
}

void hp_schedule_begin_slice(struct hp_schedule *schedule, unsigned cpu, int thread,
                             int64_t time_ns)
{
    hp_schedule_wait(schedule, thread, HP_NOT_WAITING, time_ns);
    *slice_of(schedule, cpu) = (struct hp_slice){thread, time_ns};
    struct hp_thread_use *use = &schedule->utilisation->threads.items[thread];
    use->slices++;
    use->open_slices++;
    hp_thread_use_add_cpu(use, cpu);
}

void hp_schedule_end_slice(struct hp_schedule *schedule, unsigned cpu, enum hp_wait_state next,
                           int64_t time_ns)
{
    struct hp_slice slice = *slice_of(schedule, cpu);
    if (slice.thread == HP_NOBODY)
        return;
    struct hp_thread_use *use = &schedule->utilisation->threads.items[slice.thread];
    int64_t run_ns = HP_MAX(time_ns - slice.since_ns, 0);
    use->open_slices--;
    hp_utilisation_add(
        schedule->utilisation, use,
        (struct hp_span){slice.since_ns, run_ns, run_ns, .slices = 1, .longest_ns = run_ns});
    // After lost records a trace can show a thread leave two CPUs, and then the later one counts.
    schedule->waits.items[slice.thread] = (struct hp_wait){next, time_ns, schedule->blind_ns};
    hp_schedule_lose_slice(schedule, cpu);
}

void hp_schedule_lose_slice(struct hp_schedule *schedule, unsigned cpu)
{
    slice_of(schedule, cpu)->thread = HP_NOBODY;
}
