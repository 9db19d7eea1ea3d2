#include "profile/utilisation.h"

#include <inttypes.h>

const struct hp_member hp_utilisation_members[] = {
    HP_MEMBER(hp_utilisation, window_ns),
    HP_MEMBER(hp_utilisation, recorded_ns),
    HP_MEMBER(hp_utilisation, lost_events),
    HP_MEMBER(hp_utilisation, cpu_count),
    HP_MEMBER(hp_utilisation, resolution_ns),
    HP_MEMBER(hp_utilisation, first_recorded_ns),
    {0},
};
const struct hp_member hp_process_use_members[] = {
    HP_MEMBER(hp_process_use, pid), HP_MEMBER(hp_process_use, name), {0}};
const struct hp_member hp_thread_use_members[] = {
    HP_MEMBER(hp_thread_use, tid),         HP_MEMBER(hp_thread_use, process),
    HP_MEMBER(hp_thread_use, name),        HP_MEMBER(hp_thread_use, slices),
    HP_MEMBER(hp_thread_use, open_slices), HP_MEMBER(hp_thread_use, run_ns),
    HP_MEMBER(hp_thread_use, longest_ns),  HP_MEMBER(hp_thread_use, preempted_ns),
    HP_MEMBER(hp_thread_use, blocked_ns),  {0},
};
const struct hp_member hp_frequency_use_members[] = {
    HP_MEMBER(hp_frequency_use, readings),
    HP_MEMBER(hp_frequency_use, least_khz),
    HP_MEMBER(hp_frequency_use, greatest_khz),
    HP_MEMBER(hp_frequency_use, sum_khz),
    HP_MEMBER(hp_frequency_use, held_khz_ns),
    HP_MEMBER(hp_frequency_use, held_ns),
    {0},
};

void hp_thread_use_deinit(struct hp_thread_use *thread)
{
    free(thread->cpus.items);
    free(thread->spans.items);
}

void hp_utilisation_destroy(struct hp_utilisation *utilisation)
{
    if (!utilisation)
        return;
    HP_EACH (thread, utilisation->threads)
        hp_thread_use_deinit(thread);
    free(utilisation->threads.items);
    free(utilisation->processes.items);
    free(utilisation->frequencies.items);
    hp_string_table_deinit(&utilisation->names);
    free(utilisation);
}

void hp_thread_use_add_cpu(struct hp_thread_use *thread, unsigned cpu)
{
    // The latest goes first, since a thread tends to stay where it is.
    HP_EACH (known, thread->cpus) {
        if (*known == cpu) {
            *known = thread->cpus.items[0];
            thread->cpus.items[0] = cpu;
            return;
        }
    }
    HP_PUSH(thread->cpus, cpu);
}

static void add_to_totals(struct hp_thread_use *thread, const struct hp_span *span)
{
    hp_add_span(&thread->run_ns, 0, span->run_ns);
    hp_add_span(&thread->preempted_ns, 0, span->preempted_ns);
    hp_add_span(&thread->blocked_ns, 0, span->blocked_ns);
    thread->longest_ns = HP_MAX(thread->longest_ns, span->longest_ns);
}

// Returns whether it took a span of its own.
static bool append_span(hp_spans *spans, struct hp_span span, int64_t resolution_ns)
{
    struct hp_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    int64_t joint_ns = last ? span.start_ns - last->start_ns + span.length_ns : 0;
    if (!last || joint_ns > resolution_ns) {
        HP_PUSH(*spans, span);
        return true;
    }
    last->length_ns = HP_MAX(last->length_ns, joint_ns);
    hp_add_span(&last->run_ns, 0, span.run_ns);
    hp_add_span(&last->preempted_ns, 0, span.preempted_ns);
    hp_add_span(&last->blocked_ns, 0, span.blocked_ns);
    last->slices += span.slices;
    last->longest_ns = HP_MAX(last->longest_ns, span.longest_ns);
    return false;
}

// Each thread gives back the room that it no longer needs, or many in turn would pass the budget.
static void coarsen(struct hp_utilisation *utilisation)
{
    utilisation->resolution_ns = HP_MAX(2 * utilisation->resolution_ns, HP_FINEST_SPAN_NS);
    utilisation->span_count = 0;
    HP_EACH (thread, utilisation->threads) {
        HP_AUTO_VEC hp_spans fine = thread->spans;
        thread->spans = (hp_spans){0};
        HP_EACH (span, fine)
            utilisation->span_count +=
                append_span(&thread->spans, *span, utilisation->resolution_ns);
    }
}

void hp_utilisation_add(struct hp_utilisation *utilisation, struct hp_thread_use *thread,
                        struct hp_span span)
{
    add_to_totals(thread, &span);
    // The idle task is on many CPUs at once.
    if (!thread->tid || (!span.length_ns && !span.slices) ||
        !append_span(&thread->spans, span, utilisation->resolution_ns) ||
        ++utilisation->span_count < utilisation->threads.count + HP_SPARE_SPANS)
        return;
    while (utilisation->span_count > utilisation->threads.count + HP_SPARE_SPANS * 3 / 4 &&
           utilisation->resolution_ns < HP_LATEST_TIME_NS / 2)
        coarsen(utilisation);
}

static void hold_until(struct hp_frequency_use *frequency, int64_t time_ns)
{
    double span_ns = frequency->readings ? HP_MAX(time_ns - frequency->last_ns, 0) : 0;
    frequency->held_khz_ns += span_ns * frequency->last_khz;
    frequency->held_ns += span_ns;
    frequency->last_ns = time_ns;
}

void hp_utilisation_add_frequency(struct hp_utilisation *utilisation, unsigned cpu, int64_t time_ns,
                                  int64_t khz)
{
    if (cpu >= HP_MOST_CPUS)
        return;
    HP_FILL_UP(utilisation->frequencies, cpu + 1);
    struct hp_frequency_use *frequency = &utilisation->frequencies.items[cpu];
    hold_until(frequency, time_ns);
    frequency->least_khz = frequency->readings ? HP_MIN(frequency->least_khz, khz) : khz;
    frequency->greatest_khz = HP_MAX(frequency->greatest_khz, khz);
    frequency->sum_khz += khz;
    frequency->last_khz = khz;
    frequency->readings++;
}

static int busiest_first(const void *left, const void *right)
{
    const struct hp_thread_use *a = left, *b = right;
    int order = HP_ORDER(b->run_ns - b->open_slices, a->run_ns - a->open_slices);
    return order ? order : HP_ORDER(a->tid, b->tid);
}

void hp_utilisation_finish(struct hp_utilisation *utilisation, int64_t start_ns, int64_t end_ns)
{
    HP_EACH (frequency, utilisation->frequencies)
        hold_until(frequency, end_ns);
    HP_EACH (thread, utilisation->threads)
        HP_EACH (span, thread->spans)
            span->start_ns = HP_MAX(span->start_ns - start_ns, 0);
    HP_SORT(utilisation->threads, busiest_first);
}

// A span that the stretch cuts counts in proportion, which is exact if it has one state.
static bool add_overlaps(const hp_spans *spans, struct hp_stretch stretch,
                         struct hp_thread_use *thread)
{
    bool lived = false;
    HP_EACH (span, *spans) {
        int64_t length_ns = HP_MAX(span->length_ns, 1);
        double share =
            (double)hp_stretch_overlap_ns(stretch, span->start_ns, span->start_ns + length_ns) /
            length_ns;
        struct hp_span part = {.run_ns = llround(share * span->run_ns),
                               .preempted_ns = llround(share * span->preempted_ns),
                               .blocked_ns = llround(share * span->blocked_ns)};
        part.longest_ns = HP_MIN(span->longest_ns, part.run_ns);
        add_to_totals(thread, &part);
        hp_add_span(&thread->slices, 0, ceil(share * span->slices));
        lived |= share > 0;
    }
    return lived;
}

struct hp_utilisation *hp_utilisation_within(const struct hp_utilisation *whole,
                                             struct hp_stretch stretch)
{
    bool is_whole = hp_stretch_is_whole(stretch);
    struct hp_utilisation *part = HP_NEW(struct hp_utilisation);
    *part = (struct hp_utilisation){
        .window_ns = hp_stretch_overlap_ns(stretch, 0, whole->window_ns),
        .recorded_ns = hp_stretch_overlap_ns(stretch, whole->first_recorded_ns,
                                             whole->first_recorded_ns + whole->recorded_ns),
        .lost_events = whole->lost_events,
        .cpu_count = whole->cpu_count,
    };
    HP_EACH (process, whole->processes)
        HP_PUSH(part->processes, *process);
    HP_EACH (frequency, whole->frequencies)
        if (is_whole)
            HP_PUSH(part->frequencies, *frequency);
    HP_EACH (thread, whole->threads) {
        struct hp_thread_use copy = {
            .tid = thread->tid, .process = thread->process, .name = thread->name};
        if (is_whole) {
            copy = *thread;
            copy.spans = (hp_spans){0};
            copy.cpus.items =
                hp_memdup(copy.cpus.items, copy.cpus.count * sizeof(*copy.cpus.items));
            copy.cpus.capacity = copy.cpus.count;
        }
        if (is_whole || add_overlaps(&thread->spans, stretch, &copy))
            HP_PUSH(part->threads, copy);
    }
    HP_SORT(part->threads, busiest_first);
    return part;
}

double hp_frequency_mean_khz(const struct hp_frequency_use *frequency)
{
    return frequency->held_ns > 0 ? frequency->held_khz_ns / frequency->held_ns
                                  : frequency->sum_khz / frequency->readings;
}

const struct hp_process_use *hp_utilisation_process(const struct hp_utilisation *utilisation,
                                                    const struct hp_thread_use *thread)
{
    return (size_t)thread->process < utilisation->processes.count
               ? &utilisation->processes.items[thread->process]
               : NULL;
}

double hp_utilisation_run_seconds(const struct hp_utilisation *utilisation)
{
    double sum_ns = 0;
    HP_EACH (thread, utilisation->threads)
        sum_ns += thread->tid ? thread->run_ns : 0;
    return sum_ns / 1e9;
}

void hp_utilisation_warn_of_loss(const struct hp_utilisation *utilisation, hp_notes *notes)
{
    if (utilisation->lost_events)
        hp_fix(hp_warn(notes, HP_NOTE_SWITCHES_LOST,
                       "%" PRId64 " context-switch records were lost, so the times of threads are "
                       "too low; samples are not affected.",
                       utilisation->lost_events),
               "raise `ulimit -l`{|}use a less busy machine{|}do without them ({no_switches})");
}
