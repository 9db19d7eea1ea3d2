#include "sampler/import/perfetto/replay.h"

#include <inttypes.h>

#include "profile/schedule.h"
#include "sampler/import/perfetto/tasks.h"

enum {
    MOST_THREADS = 1 << 20,
    LEAST_RECORDED_PCT = 67,

    // A thread that leaves its CPU with none of these bits in its state can still run. The bits
    // above them mark preemption, and differ between kernels.
    STATE_NOT_RUNNABLE = 0xff,
    STATE_DEAD = 0x70,
};

struct cpu {
    bool has_switched;
    int64_t first_switch_ns;
};

struct replay {
    const struct hp_scan *scan;
    struct hp_utilisation *utilisation;
    struct hp_trace_tasks tasks;
    struct cpu cpus[HP_MOST_TRACE_CPUS];
    struct hp_schedule schedule;
    struct hp_bounds bounds, scheduling;
    uint64_t missed_switches;
};

static const char *name_of(const struct replay *replay, uint32_t name)
{
    return name ? replay->utilisation->names.by_id.items[name - 1] : NULL;
}

static int named_thread(struct replay *replay, uint32_t tid, uint32_t name)
{
    int thread = hp_trace_thread(&replay->tasks, tid);
    hp_trace_name_thread(&replay->tasks, thread, name_of(replay, name), HP_NAME_FROM_FTRACE);
    return thread;
}

static void close_slice(struct replay *replay, unsigned cpu, const struct hp_trace_event *event)
{
    int thread = hp_schedule_slice(&replay->schedule, cpu)->thread;
    if (thread == HP_NOBODY)
        return;
    uint32_t tid = replay->utilisation->threads.items[thread].tid;
    if (event->kind == HP_TRACE_SWITCH && event->other != tid) {
        replay->missed_switches++;
        hp_schedule_lose_slice(&replay->schedule, cpu);
        return;
    }
    enum hp_wait_state next = !tid || event->state & STATE_DEAD   ? HP_NOT_WAITING
                              : event->state & STATE_NOT_RUNNABLE ? HP_BLOCKED
                                                                  : HP_PREEMPTED;
    hp_schedule_end_slice(&replay->schedule, cpu, next, event->time_ns);
}

static void switch_threads(struct replay *replay, const struct hp_trace_event *event, bool is_early)
{
    struct cpu *cpu = &replay->cpus[event->source - 1];
    int next = named_thread(replay, event->id, event->name);
    // The compact encoding leaves out the last thread, so its first switch is incomplete.
    bool is_complete = event->kind == HP_TRACE_SWITCH || cpu->has_switched;
    if (event->kind == HP_TRACE_SWITCH)
        named_thread(replay, event->other, event->other_name);
    close_slice(replay, event->source - 1, event);
    *cpu = (struct cpu){true, HP_MIN(cpu->first_switch_ns, event->time_ns)};
    if (is_complete)
        hp_bounds_include(&replay->bounds, event->time_ns);
    if (!is_complete || is_early)
        return;

    hp_bounds_include(&replay->scheduling, event->time_ns);
    hp_schedule_begin_slice(&replay->schedule, event->source - 1, next, event->time_ns);
}

static void apply(struct replay *replay, const struct hp_trace_event *event)
{
    struct hp_trace_tasks *tasks = &replay->tasks;
    const char *name = name_of(replay, event->name);
    switch (event->kind) {
    case HP_TRACE_FREQUENCY:
        hp_utilisation_add_frequency(replay->utilisation, event->id, event->time_ns, event->state);
        break;
    case HP_TRACE_WAKING:
        named_thread(replay, event->id, event->name);
        break;
    case HP_TRACE_RENAME:
        hp_trace_rename(tasks, event->id, name);
        break;
    case HP_TRACE_NEW_THREAD:
        hp_trace_start_thread(tasks, event->id, event->other, name);
        break;
    case HP_TRACE_NEW_PROCESS:
        hp_trace_fork(tasks, event->id, event->other, name);
        break;
    case HP_TRACE_END:
        hp_trace_end_thread(tasks, event->id);
        break;
    case HP_TRACE_PROCESS_SEEN:
        hp_trace_process(tasks, event->id);
        break;
    case HP_TRACE_THREAD_SEEN:
        hp_trace_thread_in(tasks, event->id, event->other);
        if (name)
            hp_trace_name_thread(tasks, hp_trace_thread(tasks, event->id), name,
                                 HP_NAME_FROM_PROCESS_TREE);
        break;
    case HP_TRACE_PROCESS_LISTED:
        hp_trace_list_process(tasks, event->id, event->other, name);
        break;
    case HP_TRACE_THREAD_TRACK:
        hp_trace_describe_thread(tasks, event->state, event->id, event->other, name);
        break;
    case HP_TRACE_PROCESS_TRACK:
        hp_trace_describe_process(tasks, event->state, event->id, name);
        break;
    default:
        break;
    }
}

static bool is_left_over(const struct hp_scan *scan, const struct hp_trace_event *event)
{
    return event->time_ns < scan->tracing_started_ns && !scan->keeps_earlier_events;
}

// Events from before all CPUs were recorded make no slices, though most count for the length.
static void apply_ftrace(struct replay *replay, const struct hp_trace_event *event)
{
    bool is_early = event->time_ns < replay->scan->all_cpus_recorded_ns;
    if (event->kind == HP_TRACE_SWITCH || event->kind == HP_TRACE_COMPACT_SWITCH) {
        if (!is_early || event->kind == HP_TRACE_COMPACT_SWITCH)
            switch_threads(replay, event, is_early);
        return;
    }
    hp_bounds_include(&replay->bounds, event->time_ns);
    if (!is_early)
        apply(replay, event);
}

static void apply_marks(struct replay *replay, struct hp_timeline *marks)
{
    for (struct hp_trace_event mark; hp_timeline_take(marks, &mark);)
        if (!is_left_over(replay->scan, &mark) &&
            (mark.kind == HP_TRACE_OTHER ||
             mark.time_ns >= replay->cpus[mark.source - 1].first_switch_ns))
            hp_bounds_include(&replay->bounds, mark.time_ns);
}

static void name_processes(struct hp_utilisation *utilisation)
{
    HP_EACH (thread, utilisation->threads) {
        if (thread->process == HP_NO_PROCESS || !thread->tid || !thread->name)
            continue;
        struct hp_process_use *process = &utilisation->processes.items[thread->process];
        if (process->pid == thread->tid)
            process->name = thread->name;
    }
}

static void finish(struct replay *replay)
{
    const struct hp_scan *scan = replay->scan;
    struct hp_utilisation *utilisation = replay->utilisation;
    for (size_t i = 0; i < utilisation->threads.count; i++)
        if (!replay->tasks.threads.items[i].ended)
            hp_schedule_wait(&replay->schedule, i, HP_NOT_WAITING, replay->scheduling.last_ns);
    if (scan->lacks_process_names)
        name_processes(utilisation);
    HP_KEEP_THREADS(replay->schedule.utilisation, thread, thread->slices);
    if (utilisation->threads.count)
        utilisation->first_recorded_ns = replay->scheduling.first_ns - replay->bounds.first_ns;
    if (replay->bounds.first_ns <= replay->bounds.last_ns)
        utilisation->window_ns = HP_MAX(replay->bounds.last_ns - replay->bounds.first_ns, 1);
    hp_add_span(&utilisation->recorded_ns, replay->scheduling.first_ns, replay->scheduling.last_ns);
    for (size_t cpu = 0; cpu < HP_MOST_TRACE_CPUS; cpu++)
        utilisation->cpu_count += scan->cpu_seen[cpu];

    uint64_t counted = scan->lost_at_end - HP_MIN(scan->lost_at_start, scan->lost_at_end);
    uint64_t gaps = HP_MAX(scan->bundles_after_loss, replay->missed_switches);
    utilisation->lost_events = HP_MIN(HP_MAX(counted, gaps), HP_LATEST_TIME_NS);
    hp_utilisation_finish(utilisation, replay->bounds.first_ns, replay->bounds.last_ns);
}

static void replay_deinit(struct replay *replay)
{
    hp_trace_tasks_deinit(&replay->tasks);
    hp_schedule_deinit(&replay->schedule);
}

struct hp_error *hp_replay(struct hp_scan *scan, struct hp_utilisation *utilisation)
{
    HP_SCOPED(replay_deinit)
    struct replay replay = {.scan = scan,
                            .utilisation = utilisation,
                            .schedule = hp_schedule_of(utilisation),
                            .bounds = scan->bounds,
                            .scheduling = HP_NO_BOUNDS};
    hp_trace_tasks_init(&replay.tasks, utilisation);
    for (size_t cpu = 0; cpu < HP_MOST_TRACE_CPUS; cpu++)
        replay.cpus[cpu] = (struct cpu){.first_switch_ns = HP_LATEST_TIME_NS};
    if (scan->log_bounds.first_ns <= scan->log_bounds.last_ns) {
        hp_bounds_include(&replay.bounds, hp_clocks_convert(&scan->clocks, HP_CLOCK_REALTIME,
                                                            scan->log_bounds.first_ns));
        hp_bounds_include(&replay.bounds, hp_clocks_convert(&scan->clocks, HP_CLOCK_REALTIME,
                                                            scan->log_bounds.last_ns));
    }

    hp_timeline_sort(&scan->timeline);
    for (struct hp_trace_event event; hp_timeline_take(&scan->timeline, &event);) {
        if (event.source == HP_NOT_FTRACE)
            apply(&replay, &event);
        else if (!is_left_over(scan, &event))
            apply_ftrace(&replay, &event);
        if (utilisation->threads.count > MOST_THREADS)
            return hp_error_create(HP_ERROR_UNSUPPORTED,
                                   "the trace has more threads than the limit of %d", MOST_THREADS);
    }
    if (scan->last_mark_ns)
        hp_timeline_add(&scan->marks,
                        &(struct hp_trace_event){scan->last_mark_ns, .kind = HP_TRACE_OTHER});
    apply_marks(&replay, &scan->marks);
    finish(&replay);
    return NULL;
}

void hp_replay_warn(const struct hp_utilisation *utilisation, const char *how_to_record,
                    const char *how_to_keep, hp_notes *notes)
{
    if (!utilisation->threads.count)
        hp_fix(hp_warn(notes, HP_NOTE_NO_SCHEDULING, "The trace has no scheduling data."), "%s",
               how_to_record);
    else if (utilisation->recorded_ns < utilisation->window_ns / 100 * LEAST_RECORDED_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_PARTLY_RECORDED,
                       "Scheduling was recorded for only %.3g s of the trace's %.3g s, so "
                       "percentages of the trace understate the load.",
                       utilisation->recorded_ns / 1e9, utilisation->window_ns / 1e9),
               "use those of the recorded time");
    if (utilisation->lost_events)
        hp_fix(hp_warn(notes, HP_NOTE_SWITCHES_LOST,
                       "Events were lost while recording (at least %" PRId64
                       "), so times around them are missing or given to the wrong thread.",
                       utilisation->lost_events),
               "%s", how_to_keep);
}
