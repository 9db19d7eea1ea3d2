#include "profile/schedule.h"

enum {
    NOBODY = -1,
    // Between one thread's last record and the next one's first lies the switch itself, which the
    // kernel charges to the next. A longer gap means that something else ran.
    LONGEST_SWITCH_NS = 5000,
};

// The kernel has no id to give for a thread that has been reaped.
static const uint32_t reaped_tid = UINT32_MAX;

enum state {
    UNSEEN, // it was there at the start, and has not switched since
    RUNNING,
    PREEMPTED,
    BLOCKED,
    UNTRACKED, // it has ended, or the record that ended its slice was lost
};

struct thread {
    enum state state;
    bool exited;
    unsigned cpu; // while it runs
    int64_t since_ns;
    int64_t blind_before_ns; // the schedule's `blind_ns` at that time
};

struct cpu {
    int running;
    int64_t last_switch_ns;
};

struct hp_schedule {
    struct hp_utilisation *utilisation;
    int64_t start_ns;
    bool system_wide;
    HP_VEC(struct thread) threads; // as in the utilisation
    HP_VEC(struct cpu) cpus;
    struct hp_map thread_by_tid, process_by_pid; // the newest
    int64_t blind_ns, blind_until_ns;
};

struct hp_schedule *hp_schedule_create(struct hp_utilisation *utilisation, int64_t start_ns,
                                       bool system_wide)
{
    struct hp_schedule *schedule = HP_NEW(struct hp_schedule);
    *schedule = (struct hp_schedule){utilisation, start_ns, .system_wide = system_wide};
    return schedule;
}

void hp_schedule_destroy(struct hp_schedule *schedule)
{
    if (!schedule)
        return;
    free(schedule->threads.items);
    free(schedule->cpus.items);
    hp_map_deinit(&schedule->thread_by_tid);
    hp_map_deinit(&schedule->process_by_pid);
    free(schedule);
}

static struct hp_thread_use *use_of(const struct hp_schedule *schedule, int thread)
{
    return &schedule->utilisation->threads.items[thread];
}

static struct cpu *cpu_of(struct hp_schedule *schedule, unsigned cpu)
{
    while (schedule->cpus.count <= cpu)
        HP_PUSH(schedule->cpus, {NOBODY, schedule->start_ns});
    return &schedule->cpus.items[cpu];
}

static int find_thread(const struct hp_schedule *schedule, uint32_t tid)
{
    return (int)hp_map_get(&schedule->thread_by_tid, tid, 0) - 1;
}

static int add_thread(struct hp_schedule *schedule, uint32_t pid, uint32_t tid, bool in_new_process)
{
    uint64_t process = in_new_process ? 0 : hp_map_get(&schedule->process_by_pid, pid, 0);
    if (!process)
        hp_map_put(&schedule->process_by_pid, pid, 0,
                   process = HP_PUSH(schedule->utilisation->processes, {.pid = pid}) + 1);
    int thread = HP_PUSH(schedule->utilisation->threads, {.tid = tid, .process = process - 1});
    HP_PUSH(schedule->threads, {.since_ns = schedule->start_ns});
    hp_map_put(&schedule->thread_by_tid, tid, 0, thread + 1);
    return thread;
}

static int thread_of(struct hp_schedule *schedule, const struct hp_event *event)
{
    int thread = find_thread(schedule, event->tid);
    return thread == NOBODY ? add_thread(schedule, event->pid, event->tid, false) : thread;
}

// Books the time in the state that the thread leaves. A wait excludes any time without records.
static void enter(struct hp_schedule *schedule, int index, enum state state, int64_t time_ns)
{
    struct thread *thread = &schedule->threads.items[index];
    struct hp_thread_use *use = use_of(schedule, index);
    if (thread->state == RUNNING) {
        hp_thread_use_add_run(use, thread->since_ns, time_ns);
        cpu_of(schedule, thread->cpu)->running = NOBODY;
    } else if (thread->state != UNTRACKED) {
        hp_add_span(thread->state == PREEMPTED ? &use->preempted_ns : &use->blocked_ns,
                    thread->since_ns + schedule->blind_ns - thread->blind_before_ns, time_ns);
    }
    thread->state = state;
    thread->since_ns = time_ns;
    thread->blind_before_ns = schedule->blind_ns;
}

// Counts a slice whose end was missed no further than the last record that proves it.
static void abandon_slice(struct hp_schedule *schedule, int thread)
{
    if (thread != NOBODY && schedule->threads.items[thread].state == RUNNING)
        enter(schedule, thread, UNTRACKED, schedule->threads.items[thread].since_ns);
}

static void start_slice(struct hp_schedule *schedule, int thread, unsigned cpu, int64_t time_ns)
{
    abandon_slice(schedule, thread);
    abandon_slice(schedule, cpu_of(schedule, cpu)->running);
    enter(schedule, thread, RUNNING, time_ns);
    schedule->threads.items[thread].cpu = cpu;
    cpu_of(schedule, cpu)->running = thread;
    use_of(schedule, thread)->slices++;
    hp_thread_use_add_cpu(use_of(schedule, thread), cpu);
}

// A thread that causes a record before any switch to it has been running all along.
static void notice_running(struct hp_schedule *schedule, const struct hp_event *event)
{
    const struct cpu *cpu = cpu_of(schedule, event->cpu);
    if (cpu->running != NOBODY || !event->tid || event->tid == reaped_tid)
        return;
    int thread = thread_of(schedule, event);
    if (schedule->threads.items[thread].state == UNSEEN)
        start_slice(schedule, thread, event->cpu, cpu->last_switch_ns);
}

static void switch_in(struct hp_schedule *schedule, const struct hp_event *event, int64_t time_ns)
{
    if (!event->tid || event->tid == reaped_tid)
        return;
    int thread = thread_of(schedule, event);
    int64_t handed_over_ns = HP_MAX(cpu_of(schedule, event->cpu)->last_switch_ns,
                                    schedule->threads.items[thread].since_ns);
    bool direct = time_ns - cpu_of(schedule, event->cpu)->last_switch_ns <= LONGEST_SWITCH_NS;
    start_slice(schedule, thread, event->cpu, direct ? handed_over_ns : time_ns);
}

static void switch_out(struct hp_schedule *schedule, const struct hp_event *event, int64_t time_ns)
{
    notice_running(schedule, event);
    struct cpu *cpu = cpu_of(schedule, event->cpu);
    cpu->last_switch_ns = time_ns;
    if (cpu->running != NOBODY)
        enter(schedule, cpu->running,
              schedule->threads.items[cpu->running].exited ? UNTRACKED
              : event->context_switch.preempted            ? PREEMPTED
                                                           : BLOCKED,
              time_ns);
}

static void set_name(struct hp_schedule *schedule, int thread, const char *name)
{
    struct hp_thread_use *use = use_of(schedule, thread);
    struct hp_process_use *process = &schedule->utilisation->processes.items[use->process];
    use->name = name;
    if (use->tid == process->pid)
        process->name = name;
}

static void fork_thread(struct hp_schedule *schedule, const struct hp_event *event, int64_t time_ns)
{
    int parent = find_thread(schedule, event->parent.tid);
    int thread = add_thread(schedule, event->pid, event->tid, event->pid == event->tid);
    set_name(schedule, thread, parent == NOBODY ? NULL : use_of(schedule, parent)->name);
    schedule->threads.items[thread].state = UNTRACKED;
    enter(schedule, thread, PREEMPTED, time_ns);
}

// A thread's own events end with its exit, while those of a CPU go on to show its last switch.
static void exit_thread(struct hp_schedule *schedule, const struct hp_event *event, int64_t time_ns)
{
    notice_running(schedule, event);
    int thread = thread_of(schedule, event);
    schedule->threads.items[thread].exited = true;
    if (!schedule->system_wide)
        enter(schedule, thread, UNTRACKED, time_ns);
}

// A launched program's records start here. A thread that calls exec takes over the main one's tid.
static void exec_program(struct hp_schedule *schedule, const struct hp_event *event,
                         int64_t time_ns)
{
    int running = cpu_of(schedule, event->cpu)->running, known = find_thread(schedule, event->tid);
    if (known == NOBODY) {
        int thread = thread_of(schedule, event);
        schedule->threads.items[thread].state = UNTRACKED;
        start_slice(schedule, thread, event->cpu, time_ns);
    } else if (running != NOBODY &&
               use_of(schedule, running)->process == use_of(schedule, known)->process) {
        use_of(schedule, running)->tid = event->tid;
        schedule->threads.items[running].exited = false;
        hp_map_put(&schedule->thread_by_tid, event->tid, 0, running + 1);
    }
}

static void note_loss(struct hp_schedule *schedule, const struct hp_event *event, int64_t time_ns)
{
    struct cpu *cpu = cpu_of(schedule, event->cpu);
    abandon_slice(schedule, cpu->running);
    hp_add_span(&schedule->blind_ns, HP_MAX(cpu->last_switch_ns, schedule->blind_until_ns),
                time_ns);
    schedule->blind_until_ns = cpu->last_switch_ns = time_ns;
}

void hp_schedule_add(struct hp_schedule *schedule, const struct hp_event *event)
{
    int64_t time_ns = HP_MAX((int64_t)event->time_ns, schedule->start_ns);
    if (event->type == HP_EVENT_SWITCH) {
        (event->context_switch.out ? switch_out : switch_in)(schedule, event, time_ns);
    } else if (event->type == HP_EVENT_LOST) {
        if (event->lost.stream == HP_STREAM_SWITCHES)
            note_loss(schedule, event, time_ns);
    } else if (!event->tid || event->tid == reaped_tid) {
        return;
    } else if (event->type == HP_EVENT_SAMPLE) {
        notice_running(schedule, event);
    } else if (event->type == HP_EVENT_FORK) {
        fork_thread(schedule, event, time_ns);
    } else if (event->type == HP_EVENT_EXIT) {
        exit_thread(schedule, event, time_ns);
    } else if (event->type == HP_EVENT_NAME) {
        if (event->name.is_exec)
            exec_program(schedule, event, time_ns);
        set_name(schedule, thread_of(schedule, event),
                 hp_intern(&schedule->utilisation->names, event->name.text));
    }
}

int64_t hp_schedule_finish(struct hp_schedule *schedule, int64_t end_ns)
{
    // Of the whole system, the many threads that slept throughout are of no interest.
    struct hp_utilisation *utilisation = schedule->utilisation;
    size_t kept = 0;
    for (size_t i = 0; i < schedule->threads.count; i++) {
        enter(schedule, i, UNTRACKED, end_ns);
        if (use_of(schedule, i)->slices || !schedule->system_wide)
            utilisation->threads.items[kept++] = *use_of(schedule, i);
    }
    utilisation->threads.count = kept;
    return schedule->blind_ns;
}
