#include "profile/switches.h"

enum {
    // Between one thread's last record and the next one's first lies the switch itself, which the
    // kernel charges to the next. A longer gap means that something else ran.
    LONGEST_SWITCH_NS = 5000,
};

// The kernel has no id to give for a thread that has been reaped.
static const uint32_t reaped_tid = UINT32_MAX;

struct thread {
    bool seen;    // else it was there at the start, and has not switched since
    bool is_late; // it was not there at the start after all: the record of its birth is missing
    bool exited;
    unsigned cpu; // of its last slice
    int64_t changed_ns;
};

struct hp_switches {
    struct hp_schedule schedule;
    int64_t start_ns, blind_until_ns;
    int64_t exits_lost_ns; // when that was last announced
    bool knows_cpus, system_wide;
    bool has_begun;                              // those that were there before have all been named
    HP_VEC(struct thread) threads;               // as in the utilisation
    HP_VEC(int64_t) last_switch_ns;              // by CPU
    struct hp_map thread_by_tid, process_by_pid; // the newest
};

struct hp_switches *hp_switches_create(struct hp_utilisation *utilisation, int64_t start_ns,
                                       bool knows_cpus)
{
    struct hp_switches *switches = HP_NEW(struct hp_switches);
    *switches =
        (struct hp_switches){hp_schedule_of(utilisation), start_ns, .knows_cpus = knows_cpus};
    return switches;
}

void hp_switches_destroy(struct hp_switches *switches)
{
    if (!switches)
        return;
    hp_schedule_deinit(&switches->schedule);
    free(switches->threads.items);
    free(switches->last_switch_ns.items);
    hp_map_deinit(&switches->thread_by_tid);
    hp_map_deinit(&switches->process_by_pid);
    free(switches);
}

static struct hp_thread_use *use_of(const struct hp_switches *switches, int thread)
{
    return &switches->schedule.utilisation->threads.items[thread];
}

static int64_t *last_switch_ns(struct hp_switches *switches, unsigned cpu)
{
    while (switches->last_switch_ns.count <= cpu)
        HP_PUSH(switches->last_switch_ns, switches->start_ns);
    return &switches->last_switch_ns.items[cpu];
}

static int running_on(struct hp_switches *switches, unsigned cpu)
{
    return hp_schedule_slice(&switches->schedule, cpu)->thread;
}

static int find_thread(const struct hp_switches *switches, uint32_t tid)
{
    return (int)hp_map_get(&switches->thread_by_tid, tid, 0) - 1;
}

void hp_switches_listen(struct hp_switches *switches, struct hp_wait_listener listener)
{
    switches->schedule.listener = listener;
}

int hp_switches_thread(const struct hp_switches *switches, uint32_t tid)
{
    int thread = find_thread(switches, tid);
    return thread == HP_NOBODY || switches->threads.items[thread].exited ? HP_NOBODY : thread;
}

struct hp_wait hp_switches_wait(const struct hp_switches *switches, int thread)
{
    if (!switches->threads.items[thread].seen && !switches->threads.items[thread].is_late)
        return (struct hp_wait){HP_BLOCKED, .since_ns = switches->start_ns};
    return (size_t)thread < switches->schedule.waits.count ? switches->schedule.waits.items[thread]
                                                           : (struct hp_wait){0};
}

static int add_thread(struct hp_switches *switches, const struct hp_event *event,
                      bool in_new_process)
{
    struct hp_utilisation *utilisation = switches->schedule.utilisation;
    uint64_t process = in_new_process ? 0 : hp_map_get(&switches->process_by_pid, event->pid, 0);
    if (!process)
        hp_map_put(&switches->process_by_pid, event->pid, 0,
                   process = HP_PUSH(utilisation->processes, {.pid = event->pid}) + 1);
    int thread = HP_PUSH(utilisation->threads, {.tid = event->tid, .process = process - 1});
    HP_PUSH(switches->threads, {.is_late = switches->has_begun, .changed_ns = switches->start_ns});
    hp_map_put(&switches->thread_by_tid, event->tid, 0, thread + 1);
    return thread;
}

static int thread_of(struct hp_switches *switches, const struct hp_event *event)
{
    int thread = find_thread(switches, event->tid);
    return thread == HP_NOBODY ? add_thread(switches, event, false) : thread;
}

// A thread that was not seen yet has been blocked since the start.
static void set_waiting(struct hp_switches *switches, int index, enum hp_wait_state state,
                        int64_t time_ns)
{
    struct thread *thread = &switches->threads.items[index];
    if (!thread->seen && !thread->is_late) {
        int64_t blind_ns = switches->schedule.blind_ns;
        switches->schedule.blind_ns = 0;
        hp_schedule_wait(&switches->schedule, index, HP_BLOCKED, switches->start_ns);
        switches->schedule.blind_ns = blind_ns;
    }
    if (running_on(switches, thread->cpu) == index)
        hp_schedule_end_slice(&switches->schedule, thread->cpu, state, time_ns);
    else
        hp_schedule_wait(&switches->schedule, index, state, time_ns);
    thread->seen = true;
    thread->changed_ns = time_ns;
}

// Counts a slice whose end was missed no further than the last record that proves it.
static void abandon_slice(struct hp_switches *switches, unsigned cpu)
{
    hp_schedule_end_slice(&switches->schedule, cpu, HP_NOT_WAITING,
                          hp_schedule_slice(&switches->schedule, cpu)->since_ns);
}

// For a wait whose end was missed.
static void abandon_wait(struct hp_switches *switches, int thread)
{
    struct hp_wait wait = hp_switches_wait(switches, thread);
    if (switches->threads.items[thread].seen && wait.state != HP_NOT_WAITING)
        hp_schedule_wait(&switches->schedule, thread, HP_NOT_WAITING, wait.since_ns);
}

static void start_slice(struct hp_switches *switches, int index, unsigned cpu, int64_t time_ns)
{
    struct thread *thread = &switches->threads.items[index];
    if (running_on(switches, thread->cpu) == index)
        abandon_slice(switches, thread->cpu);
    abandon_slice(switches, cpu);
    set_waiting(switches, index, HP_NOT_WAITING, time_ns);
    hp_schedule_begin_slice(&switches->schedule, cpu, index, time_ns);
    thread->cpu = cpu;
}

static bool has_thread(const struct hp_event *event)
{
    return event->tid && event->tid != reaped_tid;
}

// Where CPUs are unknown, each thread has one of its own.
static unsigned cpu_of(struct hp_switches *switches, const struct hp_event *event)
{
    return switches->knows_cpus ? event->cpu % HP_MOST_CPUS
           : has_thread(event)  ? thread_of(switches, event) + 1U
                                : 0;
}

// A thread that causes a record before any switch to it has been running all along.
static void notice_running(struct hp_switches *switches, const struct hp_event *event)
{
    unsigned cpu = cpu_of(switches, event);
    if (running_on(switches, cpu) != HP_NOBODY || !has_thread(event))
        return;
    int thread = thread_of(switches, event);
    if (!switches->threads.items[thread].seen)
        start_slice(switches, thread, cpu, *last_switch_ns(switches, cpu));
}

static void switch_in(struct hp_switches *switches, const struct hp_event *event, int64_t time_ns)
{
    if (!has_thread(event))
        return;
    int thread = thread_of(switches, event);
    unsigned cpu = cpu_of(switches, event);
    int64_t left_ns = *last_switch_ns(switches, cpu);
    bool direct = time_ns - left_ns <= LONGEST_SWITCH_NS;
    start_slice(switches, thread, cpu,
                direct ? HP_MAX(left_ns, switches->threads.items[thread].changed_ns) : time_ns);
}

static void switch_out(struct hp_switches *switches, const struct hp_event *event, int64_t time_ns)
{
    notice_running(switches, event);
    unsigned cpu = cpu_of(switches, event);
    *last_switch_ns(switches, cpu) = time_ns;
    int thread = running_on(switches, cpu);
    if (thread != HP_NOBODY)
        set_waiting(switches, thread,
                    switches->threads.items[thread].exited ? HP_NOT_WAITING
                    : event->context_switch.preempted      ? HP_PREEMPTED
                                                           : HP_BLOCKED,
                    time_ns);
}

static void set_name(struct hp_switches *switches, int thread, const char *name)
{
    struct hp_thread_use *use = use_of(switches, thread);
    struct hp_process_use *process = &switches->schedule.utilisation->processes.items[use->process];
    use->name = name;
    if (use->tid == process->pid)
        process->name = name;
}

static void fork_thread(struct hp_switches *switches, const struct hp_event *event, int64_t time_ns)
{
    int parent = find_thread(switches, event->parent.tid);
    int thread = add_thread(switches, event, event->pid == event->tid);
    set_name(switches, thread, parent == HP_NOBODY ? NULL : use_of(switches, parent)->name);
    switches->threads.items[thread].seen = true;
    set_waiting(switches, thread, HP_PREEMPTED, time_ns);
}

// A thread's own events end with its exit, while those of a CPU go on to show its last switch.
static void exit_thread(struct hp_switches *switches, const struct hp_event *event, int64_t time_ns)
{
    notice_running(switches, event);
    int thread = thread_of(switches, event);
    switches->threads.items[thread].exited = true;
    abandon_wait(switches, thread); // it must be running, so there is none unless records were lost
    if (!switches->system_wide)
        set_waiting(switches, thread, HP_NOT_WAITING, time_ns);
}

// A launched program's records start here. A thread that calls exec takes over the main one's tid.
static void exec_program(struct hp_switches *switches, const struct hp_event *event,
                         int64_t time_ns)
{
    int known = find_thread(switches, event->tid), thread = thread_of(switches, event);
    int running = running_on(switches, cpu_of(switches, event));
    if (known == HP_NOBODY || (running == HP_NOBODY && !switches->threads.items[known].seen)) {
        switches->threads.items[thread].seen = true;
        start_slice(switches, thread, cpu_of(switches, event), time_ns);
    } else if (running != HP_NOBODY &&
               use_of(switches, running)->process == use_of(switches, known)->process) {
        use_of(switches, running)->tid = event->tid;
        switches->threads.items[running].exited = false;
        hp_map_put(&switches->thread_by_tid, event->tid, 0, running + 1);
    }
}

static void note_loss(struct hp_switches *switches, const struct hp_event *event, int64_t time_ns)
{
    unsigned cpu = cpu_of(switches, event);
    abandon_slice(switches, cpu);
    int64_t *last_ns = last_switch_ns(switches, cpu);
    hp_add_span(&switches->schedule.blind_ns, HP_MAX(*last_ns, switches->blind_until_ns), time_ns);
    switches->blind_until_ns = *last_ns = time_ns;
}

void hp_switches_add(struct hp_switches *switches, const struct hp_event *event)
{
    int64_t time_ns =
        HP_MAX((int64_t)HP_MIN(event->time_ns, HP_LATEST_TIME_NS - 1), switches->start_ns);
    switches->has_begun |= event->time_ns > 0;
    if (event->type == HP_EVENT_SWITCH) {
        switches->system_wide |= event->context_switch.of_cpu;
        (event->context_switch.out ? switch_out : switch_in)(switches, event, time_ns);
    } else if (event->type == HP_EVENT_LOST) {
        if (event->lost.stream == HP_STREAM_SWITCHES)
            note_loss(switches, event, time_ns);
        if (event->lost.stream == HP_STREAM_MAPPINGS)
            switches->exits_lost_ns = time_ns;
    } else if (!has_thread(event)) {
        return;
    } else if (event->type == HP_EVENT_SAMPLE || (event->type == HP_EVENT_WAIT && !event->polled)) {
        notice_running(switches, event);
    } else if (event->type == HP_EVENT_FORK) {
        fork_thread(switches, event, time_ns);
    } else if (event->type == HP_EVENT_EXIT) {
        exit_thread(switches, event, time_ns);
    } else if (event->type == HP_EVENT_NAME) {
        if (event->name.is_exec)
            exec_program(switches, event, time_ns);
        set_name(switches, thread_of(switches, event),
                 hp_intern(&switches->schedule.utilisation->names, event->name.text));
    }
}

// Of a thread that has not been heard of since a loss. One that was runnable will have run.
static bool may_have_ended_unseen(const struct hp_switches *switches, int thread)
{
    int64_t changed_ns = switches->threads.items[thread].changed_ns;
    return changed_ns < switches->blind_until_ns &&
           (changed_ns < switches->exits_lost_ns ||
            hp_switches_wait(switches, thread).state == HP_PREEMPTED);
}

int64_t hp_switches_finish(struct hp_switches *switches, int64_t end_ns)
{
    for (size_t i = 0; i < switches->threads.count; i++) {
        if (may_have_ended_unseen(switches, i))
            abandon_wait(switches, i);
        set_waiting(switches, i, HP_NOT_WAITING, end_ns);
        if (!switches->knows_cpus)
            use_of(switches, i)->cpus.count = 0;
    }
    // Of the whole system, the many threads that slept throughout are of no interest.
    if (switches->system_wide)
        HP_KEEP_THREADS(switches->schedule.utilisation, thread, thread->slices);
    return switches->schedule.blind_ns;
}
