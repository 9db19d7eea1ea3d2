#include "sampler/sampler.h"

#include <inttypes.h>

#include "base/affinity.h"
#include "sampler/coverage.h"
#include "sampler/ibs_event.h"
#include "sampler/snapshot.h"

struct hp_error *hp_sampler_create(const struct hp_sampler_options *options,
                                   const struct hp_target *target, struct hp_sampler **out)
{
    HP_AUTO(hp_sampler) struct hp_sampler *sampler = HP_NEW(struct hp_sampler);
    *sampler = (struct hp_sampler){
        .target = target, .rate_hz = options->rate_hz, .queue = HP_BATCH_QUEUE_INIT};
    sampler->queue.stack_bases = hp_alloc_sparse(sizeof(struct hp_stack_bases));
    HP_TRY(hp_events_choose(options->events, &sampler->rate_hz, target->kind == HP_TARGET_SYSTEM,
                            &sampler->notes, &sampler->choices));
    HP_EACH (choice, sampler->choices) {
        sampler->event_count += !choice->is_aid;
        if (options->with_frame_chain) {
            choice->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
            choice->attr.sample_max_stack = 0;
        }
    }
    HP_EACH (aid, options->aids) {
        if (sampler->choices.count == HP_MOST_CHOICES)
            return hp_error_create(HP_ERROR_UNSUPPORTED, "there are too many events to sample");
        size_t added = HP_PUSH(sampler->choices, *aid);
        sampler->choices.items[added].name = hp_strdup(aid->name);
    }
    enum hp_scheduling_detail detail = target->kind == HP_TARGET_SYSTEM
                                           ? HP_MIN(options->scheduling, HP_SWITCHES)
                                           : options->scheduling;
    sampler->follows_waits = detail == HP_SWITCHES_AND_WAITS;
    HP_TRY(hp_event_set_open(target, &sampler->choices, sampler->rate_hz, detail,
                             options->short_tasks, &sampler->set));
    *out = HP_MOVE(sampler);
    return NULL;
}

static void snapshot(const struct hp_sampler *sampler, const hp_pids *pids)
{
    HP_EACH (pid, *pids)
        hp_snapshot_process(*pid, &sampler->sink);
}

static hp_pids processes_of(const struct hp_target *target)
{
    return target->kind == HP_TARGET_SYSTEM ? hp_all_processes() : hp_target_processes(target);
}

// On the target's CPU we take its time, and each read of its memory shows the one moment at which
// it was preempted.
static void avoid_target(const struct hp_batch *batch)
{
    cpu_set_t busy = {0};
    HP_EACH (event, batch->events)
        if ((*event)->type == HP_EVENT_SAMPLE)
            CPU_SET((*event)->cpu, &busy);
    hp_step_aside(&busy);
}

static void deliver(struct hp_sampler *sampler, struct hp_batch *batch)
{
    bool lost_mappings = false;
    avoid_target(batch);
    hp_batch_deliver(batch, &sampler->sink);
    HP_EACH (each, batch->events) {
        const struct hp_event *event = *each;
        lost_mappings |= event->type == HP_EVENT_LOST && event->lost.stream == HP_STREAM_MAPPINGS;
        if (event->type == HP_EVENT_EXIT)
            sampler->last_exit_ns = event->time_ns;
        if (event->type == HP_EVENT_EXIT && event->pid == event->tid &&
            sampler->target->kind != HP_TARGET_SYSTEM)
            hp_unwatched_note_exit(&sampler->unwatched, event->pid);
    }
    HP_AUTO_VEC hp_pids pids = lost_mappings ? processes_of(sampler->target) : (hp_pids){0};
    snapshot(sampler, &pids);
}

static void *analyse(void *argument)
{
    struct hp_sampler *sampler = argument;
    const struct hp_event_sink *sink = &sampler->sink;
    snapshot(sampler, &sampler->existing);
    for (struct hp_batch *list; (list = hp_batch_queue_take(&sampler->queue));) {
        for (const struct hp_batch *batch = list; batch; batch = batch->next)
            HP_EACH (event, batch->events)
                if ((*event)->type == HP_EVENT_MAP)
                    sink->preview(sink->context, *event);
        for (; list; list = hp_batch_queue_finish(&sampler->queue, list))
            deliver(sampler, list);
        sink->pause(sink->context);
    }
    return NULL;
}

int64_t hp_sampler_enable(struct hp_sampler *sampler)
{
    hp_event_set_start(sampler->set);
    return sampler->set->opened_ns;
}

struct hp_error *hp_sampler_start(struct hp_sampler *sampler, struct hp_event_sink sink)
{
    sampler->sink = sink;
    if (sampler->target->kind != HP_TARGET_LAUNCHED)
        sampler->existing = processes_of(sampler->target);
    int errnum = pthread_create(&sampler->analysis, NULL, analyse, sampler);
    if (errnum)
        return hp_error_from_errno(errnum, "cannot start the analysis thread");
    sampler->analysing = true;
    pthread_setname_np(sampler->analysis, "hotprof-unwind");
    if (sampler->follows_waits)
        HP_TRY(
            hp_poller_start(sampler->set, &sampler->queue, &sampler->existing, &sampler->poller));
    return hp_drain_start(sampler->set, &sampler->queue, sampler->poller, &sampler->counts,
                          &sampler->drain);
}

void hp_sampler_hint_stack_base(struct hp_sampler *sampler, uint32_t tid, uint64_t base)
{
    hp_stack_bases_set(sampler->queue.stack_bases, tid, base);
}

void hp_sampler_hurry(struct hp_sampler *sampler, enum hp_haste haste)
{
    sampler->queue.haste = haste;
}

void hp_sampler_stop(struct hp_sampler *sampler)
{
    hp_drain_stop(HP_MOVE(sampler->drain));
    hp_poller_stop(HP_MOVE(sampler->poller));
    hp_batch_queue_close(&sampler->queue);
    if (sampler->analysing)
        pthread_join(sampler->analysis, NULL);
    sampler->analysing = false;
    hp_arena_pool_empty(&sampler->queue.spare_blocks);
}

struct hp_role_reading hp_sampler_read(const struct hp_sampler *sampler, uint32_t event)
{
    const struct hp_event_set *set = sampler->set;
    if (set->choices->items[event].is_aid)
        return hp_event_set_read(set, HP_ROLE_AIDS, event);
    struct hp_role_reading sum = {0};
    for (int role = HP_ROLE_SAMPLES; role < HP_ROLE_AIDS; role++) {
        struct hp_role_reading part = hp_event_set_read(set, role, event);
        bool is_own = role != HP_ROLE_CPU_SAMPLES;
        sum.count += is_own ? part.count : 0;
        sum.running_ns += is_own ? part.running_ns : 0;
        sum.lost += part.lost;
        sum.is_evicted |= part.is_evicted;
    }
    return sum;
}

static uint64_t lost_by_count(const struct hp_sampler *sampler, enum hp_stream stream)
{
    if (stream != HP_STREAM_SAMPLES)
        return hp_event_set_read(sampler->set,
                                 stream == HP_STREAM_MAPPINGS ? HP_ROLE_MAPPINGS : HP_ROLE_SWITCHES,
                                 0)
            .lost;
    uint64_t lost = 0;
    for (uint32_t event = 0; event < sampler->choices.count; event++)
        lost += hp_sampler_read(sampler, event).lost;
    return lost;
}

// A loss is announced by the next record that fits, so the last ones show only in the kernel's
// count.
uint64_t hp_sampler_lost(const struct hp_sampler *sampler, enum hp_stream stream)
{
    uint64_t counted = lost_by_count(sampler, stream);
    return HP_MAX(counted, sampler->counts.announced[stream]) + sampler->counts.dropped[stream];
}

static bool is_filtered(const struct hp_event_set *set)
{
    return set->lineage || set->successor;
}

// With other programs or other streams, so that a count of lost records is only a bound.
static bool shares_rings(const struct hp_event_set *set)
{
    return is_filtered(set) || set->layout == HP_MERGED_ON_THREADS;
}

static void warn_of_pressure(const struct hp_sampler *sampler, hp_notes *notes)
{
    uint64_t lost_mappings = hp_sampler_lost(sampler, HP_STREAM_MAPPINGS);
    if (lost_mappings)
        hp_fix(hp_warn(notes, HP_NOTE_MAPPINGS_LOST,
                       "%s%" PRIu64 " records of mappings and threads were lost, so code loaded "
                       "around then may be unnamed or misplaced.",
                       shares_rings(sampler->set) ? "Up to " : "", lost_mappings),
               "raise `ulimit -l`, or use a less busy machine");
    if (sampler->counts.shed_samples * 100 > sampler->counts.samples)
        hp_fix(hp_warn(notes, HP_NOTE_STACKS_SHORTENED,
                       "%.0f%% of samples were taken with a shorter stack copy, to keep up.",
                       100.0 * sampler->counts.shed_samples / sampler->counts.samples),
               "lower {frequency}, or raise `ulimit -l`");
}

static void tell_of_faster_rate(const struct hp_sampler *sampler, hp_notes *notes)
{
    uint64_t fast = sampler->counts.fast_weight, all = sampler->counts.by_event[0].weight;
    if (fast * 10 > all)
        hp_fix(hp_warn(notes, HP_NOTE_RATE_RAISED,
                       "Tasks were short, so %.0f%% of the sampled time was sampled at %u Hz, "
                       "with %u KB of stack. That slows the program more.",
                       100.0 * fast / all, sampler->set->fast_rate_hz,
                       (sampler->set->for_short_tasks->attr.sample_stack_user + 512) >> 10),
               "use {frequency=999} to keep one rate{|}run as root with {event=cpu-clock}, which "
               "needs no higher one");
}

// Alone, an event is off its counter only if another program has that.
static void warn_of_rivals(const struct hp_sampler *sampler, uint32_t event,
                           const struct hp_coverage *coverage, bool is_evicted, hp_notes *notes)
{
    const struct hp_event_choice *choice = &sampler->choices.items[event];
    double share = coverage->counting_seconds / coverage->cpu_seconds;
    bool took_turns = sampler->event_count == 1 && hp_ibs_unit_of(&choice->attr) && share < 0.9;
    if (is_evicted || took_turns)
        hp_fix(hp_warn(notes, HP_NOTE_COUNTER_TAKEN,
                       "Another program held the counter, so '%s' %s.", choice->name,
                       is_evicted ? "stopped for good, and the rest of the run was not sampled"
                                  : "was sampled for only part of the run"),
               "end the other recording, or use {event=cpu-clock}, which needs no counter");
}

// With two rates, the faster loses more than its share of samples. Before Linux 6.0 nothing says
// which lost them, and all are taken for the faster's.
static double lost_period(const struct hp_sampler *sampler, uint64_t lost_samples)
{
    const struct hp_event_set *set = sampler->set;
    if (!sampler->counts.fast_weight || !lost_samples)
        return 0;
    double usual = hp_event_set_read(set, HP_ROLE_SAMPLES, 0).lost +
                   hp_event_set_read(set, HP_ROLE_LEAN_SAMPLES, 0).lost;
    return (usual * set->samples->attr.sample_period +
            (lost_samples - usual) * set->for_short_tasks->attr.sample_period) /
           lost_samples;
}

// A short task is taken to leave one period unfinished, and any other one on each CPU.
static double unfinished_seconds(const struct hp_sampler *sampler)
{
    const struct hp_event_set *set = sampler->set;
    double fast = sampler->counts.fast_forks,
           others = set->threads.count + sampler->counts.forks - fast;
    return fast > 0 ? fast / set->fast_rate_hz + others * set->cpus.count / set->rate_hz : 0;
}

// The counters' totals are of all programs, so the target's time is the kernel's account of it.
static void cover_filtered(const struct hp_sampler *sampler, struct hp_coverage *coverage)
{
    const struct hp_event_set *set = sampler->set;
    double watched_seconds = (sampler->counts.stopped_ns - set->opened_ns) / 1e9 * set->cpus.count;
    coverage->cpu_seconds = coverage->user_seconds + coverage->system_seconds;
    if (coverage->measures_time && coverage->cpu_seconds < coverage->error_seconds)
        coverage->cpu_seconds = (double)coverage->samples / coverage->rate_hz;
    coverage->counting_seconds =
        coverage->cpu_seconds *
        (set->successor ? 1 : fmin(coverage->counting_seconds / watched_seconds, 1));
    coverage->event_count = coverage->counters = 0;
    coverage->is_filtered = true;
}

// No more of the target's samples were lost than its time has room for.
static uint64_t own_losses(const struct hp_sampler *sampler, const struct hp_event_choice *choice,
                           const struct hp_coverage *coverage)
{
    const struct hp_drain_counts *counts = &sampler->counts;
    if (!choice->measures_time || choice->attr.freq)
        return llround(coverage->lost_samples * (counts->samples + 1.0) /
                       (counts->samples + counts->foreign_samples + 1.0));
    double room = coverage->cpu_seconds * coverage->rate_hz -
                  (double)coverage->weight / choice->attr.sample_period;
    return llround(fmin(coverage->lost_samples, fmax(room, 0)));
}

// `unclaimed` samples were lost of no known event, and are shared out as those taken were. Returns
// the target's CPU seconds.
static double account_event(const struct hp_sampler *sampler, uint32_t event, uint64_t unclaimed,
                            struct hp_run *run)
{
    struct hp_event_totals *totals = &run->profile->events.items[event];
    const struct hp_event_choice *choice = &sampler->choices.items[event];
    uint64_t samples = sampler->counts.by_event[event].samples;
    double share = sampler->counts.samples ? (double)samples / sampler->counts.samples : !event;
    const struct hp_target *target = sampler->target;
    const struct hp_event_set *set = sampler->set;
    struct hp_role_reading reading = hp_sampler_read(sampler, event);
    struct hp_coverage coverage = {
        .measures_time = choice->measures_time,
        .is_clock = hp_event_is_clock(&choice->attr),
        .sees_kernel = !choice->attr.exclude_kernel,
        .rate_hz = sampler->rate_hz,
        .samples = samples,
        .weight = sampler->counts.by_event[event].weight,
        .lost_samples = reading.lost + llround(share * unclaimed),
        .event_count =
            reading.count - HP_MIN(reading.count, sampler->counts.by_event[event].idle_weight),
        .counts_kernel =
            hp_ibs_unit_of(&choice->attr) || (choice->attr.precise_ip && hp_ibs_is_present()),
        .throttled_seconds = totals->throttled_seconds,
        .counting_seconds = reading.running_ns / 1e9,
        .cpu_seconds = hp_event_set_read(set, HP_ROLE_CLOCK, 0).count / 1e9,
        .stolen_seconds = target->kind == HP_TARGET_SYSTEM ? 0 : target->machine.stolen_seconds,
        .user_seconds = target->times.user_seconds,
        .system_seconds = target->times.system_seconds,
        .error_seconds = target->kind == HP_TARGET_SYSTEM ? INFINITY : target->times_error_seconds,
        .counters = (set->threads.count + sampler->counts.forks) * set->cpus.count,
        .unfinished_seconds = unfinished_seconds(sampler),
    };
    if (is_filtered(set))
        cover_filtered(sampler, &coverage);
    if (shares_rings(set))
        coverage.lost_samples = own_losses(sampler, choice, &coverage);
    coverage.lost_period = lost_period(sampler, coverage.lost_samples);
    if (target->kind == HP_TARGET_SYSTEM) {
        // A clock that sees everything but the idle task is a better measure than the kernel's
        // ticks.
        coverage.cpu_seconds = coverage.measures_time && coverage.is_clock && coverage.sees_kernel
                                   ? 0
                                   : target->machine.busy_seconds;
        coverage.counters = set->cpus.count;
    }
    // An evicted event tells no time, but its samples do.
    if (reading.is_evicted)
        coverage.counting_seconds =
            fmax(coverage.counting_seconds, (samples + 1.0) / sampler->rate_hz);
    warn_of_rivals(sampler, event, &coverage, reading.is_evicted, &run->notes);
    return hp_coverage_settle(&coverage, totals);
}

void hp_sampler_account(const struct hp_sampler *sampler, struct hp_run *run)
{
    uint64_t unclaimed =
        hp_sampler_lost(sampler, HP_STREAM_SAMPLES) - lost_by_count(sampler, HP_STREAM_SAMPLES);
    for (uint32_t event = sampler->event_count; event--;)
        run->cpu_seconds = account_event(sampler, event, unclaimed, run);
    const struct hp_event_totals *first = run->profile->events.items;
    struct hp_unwatched unwatched = sampler->unwatched;
    unwatched.has_denied = sampler->set->denied.count;
    unwatched.on_cpus = is_filtered(sampler->set);
    hp_unwatched_warn(&unwatched, sampler->target,
                      first->unwatched_weight * first->seconds_per_weight, run);
    run->rate_hz = sampler->rate_hz;
    run->stack_bytes = sampler->set->plan.stack_bytes;
    hp_notes_merge(&run->notes, "", &sampler->notes);
    warn_of_pressure(sampler, &run->notes);
    tell_of_faster_rate(sampler, &run->notes);
}

void hp_sampler_destroy(struct hp_sampler *sampler)
{
    if (!sampler)
        return;
    hp_sampler_stop(sampler);
    hp_event_set_destroy(sampler->set);
    hp_event_choices_deinit(&sampler->choices);
    hp_notes_deinit(&sampler->notes);
    free(sampler->queue.stack_bases);
    free(sampler->existing.items);
    free(sampler);
}
