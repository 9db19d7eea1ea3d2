#include "sampler/import/perfetto/tasks.h"

enum {
    NONE = -1,
    MOST_LIFETIMES_SEARCHED = 16
};

static const int64_t any_pid = -1;

static struct hp_thread_use *use_of(const struct hp_trace_tasks *tasks, int thread)
{
    return &tasks->utilisation->threads.items[thread];
}

static struct hp_process_use *process_use_of(const struct hp_trace_tasks *tasks, int process)
{
    return &tasks->utilisation->processes.items[process];
}

static inline int newest(const struct hp_map *map, uint32_t id)
{
    return (int)hp_map_get(map, id, 0) - 1;
}

static int add_thread(struct hp_trace_tasks *tasks, uint32_t tid)
{
    int thread = HP_PUSH(tasks->utilisation->threads, {.tid = tid, .process = HP_NO_PROCESS});
    int older = newest(&tasks->thread_by_tid, tid);
    while (older != NONE && tasks->threads.items[older].ended)
        older = tasks->threads.items[older].older;
    HP_PUSH(tasks->threads, {.older = older, .sibling = thread});
    hp_map_put(&tasks->thread_by_tid, tid, 0, thread + 1);
    return thread;
}

static inline int find_process(const struct hp_trace_tasks *tasks, uint32_t pid)
{
    int process = newest(&tasks->process_by_pid, pid);
    return process == NONE || tasks->processes.items[process].ended ? NONE : process;
}

// A thread also ends with its process, or when that one's pid goes to another.
static bool could_be(const struct hp_trace_tasks *tasks, int thread, int64_t pid)
{
    int process = use_of(tasks, thread)->process;
    if (tasks->threads.items[thread].ended)
        return false;
    if (process == HP_NO_PROCESS)
        return true;
    uint32_t own_pid = process_use_of(tasks, process)->pid;
    const struct hp_trace_process *owner = &tasks->processes.items[process];
    return !owner->ended && (!owner->replaced || find_process(tasks, own_pid) == NONE) &&
           (pid == any_pid || pid == own_pid);
}

static int find_thread(const struct hp_trace_tasks *tasks, uint32_t tid, int64_t pid)
{
    int thread = newest(&tasks->thread_by_tid, tid);
    for (int i = 0; thread != NONE && i < MOST_LIFETIMES_SEARCHED; i++) {
        if (could_be(tasks, thread, pid))
            return thread;
        thread = tasks->threads.items[thread].older;
    }
    return NONE;
}

static int find_or_add_thread(struct hp_trace_tasks *tasks, uint32_t tid, int64_t pid)
{
    int thread = find_thread(tasks, tid, pid);
    return thread == NONE ? add_thread(tasks, tid) : thread;
}

static void join_process(struct hp_trace_tasks *tasks, int thread, int process)
{
    for (; use_of(tasks, thread)->process == HP_NO_PROCESS;
         thread = tasks->threads.items[thread].sibling)
        use_of(tasks, thread)->process = process;
}

static int add_process(struct hp_trace_tasks *tasks, uint32_t pid)
{
    int holder = find_process(tasks, pid);
    if (holder != NONE)
        tasks->processes.items[holder].replaced = true;
    int process = HP_PUSH(tasks->utilisation->processes, {.pid = pid});
    HP_PUSH(tasks->processes, {.parent = NONE, .creator = NONE});
    hp_map_put(&tasks->process_by_pid, pid, 0, process + 1);
    join_process(tasks, find_or_add_thread(tasks, pid, pid), process);
    return process;
}

void hp_trace_tasks_init(struct hp_trace_tasks *tasks, struct hp_utilisation *utilisation)
{
    *tasks = (struct hp_trace_tasks){.utilisation = utilisation};
    add_process(tasks, 0);
    hp_trace_name_thread(tasks, 0, hp_intern(&utilisation->names, "swapper"), HP_NAME_FIXED);
}

void hp_trace_tasks_deinit(struct hp_trace_tasks *tasks)
{
    free(tasks->threads.items);
    free(tasks->processes.items);
    hp_map_deinit(&tasks->thread_by_tid);
    hp_map_deinit(&tasks->process_by_pid);
    hp_map_deinit(&tasks->tracks);
}

int hp_trace_thread(struct hp_trace_tasks *tasks, uint32_t tid)
{
    return find_or_add_thread(tasks, tid, any_pid);
}

int hp_trace_process(struct hp_trace_tasks *tasks, uint32_t pid)
{
    int process = find_process(tasks, pid);
    return process == NONE ? add_process(tasks, pid) : process;
}

int hp_trace_thread_in(struct hp_trace_tasks *tasks, uint32_t tid, uint32_t pid)
{
    int thread = find_or_add_thread(tasks, tid, pid);
    if (use_of(tasks, thread)->process == HP_NO_PROCESS)
        join_process(tasks, thread, hp_trace_process(tasks, pid));
    return thread;
}

void hp_trace_name_thread(struct hp_trace_tasks *tasks, int thread, const char *name,
                          enum hp_name_rank rank)
{
    if (!name || rank < tasks->threads.items[thread].name_rank)
        return;
    use_of(tasks, thread)->name = name;
    tasks->threads.items[thread].name_rank = rank;
}

// The process whose main thread this is, or NONE.
static int process_led_by(const struct hp_trace_tasks *tasks, int thread)
{
    const struct hp_thread_use *use = use_of(tasks, thread);
    const struct hp_process_use *process = hp_utilisation_process(tasks->utilisation, use);
    return process && process->pid == use->tid ? use->process : NONE;
}

void hp_trace_rename(struct hp_trace_tasks *tasks, uint32_t tid, const char *name)
{
    int thread = hp_trace_thread(tasks, tid), process = process_led_by(tasks, thread);
    hp_trace_name_thread(tasks, thread, name, HP_NAME_FROM_FTRACE);
    if (process != NONE)
        process_use_of(tasks, process)->name = name;
}

void hp_trace_start_thread(struct hp_trace_tasks *tasks, uint32_t tid, uint32_t creator_tid,
                           const char *name)
{
    int creator = hp_trace_thread(tasks, creator_tid), thread = add_thread(tasks, tid);
    hp_trace_name_thread(tasks, thread, name, HP_NAME_FROM_FTRACE);
    use_of(tasks, thread)->process = use_of(tasks, creator)->process;
    tasks->threads.items[thread].sibling = tasks->threads.items[creator].sibling;
    tasks->threads.items[creator].sibling = thread;
}

static int start_process(struct hp_trace_tasks *tasks, uint32_t pid, const char *name)
{
    hp_trace_name_thread(tasks, add_thread(tasks, pid), name, HP_NAME_FROM_FTRACE);
    int process = add_process(tasks, pid);
    process_use_of(tasks, process)->name = name;
    return process;
}

void hp_trace_fork(struct hp_trace_tasks *tasks, uint32_t pid, uint32_t creator_tid,
                   const char *name)
{
    int process = start_process(tasks, pid, name), creator = hp_trace_thread(tasks, creator_tid);
    tasks->processes.items[process].creator = creator;
}

void hp_trace_end_thread(struct hp_trace_tasks *tasks, uint32_t tid)
{
    int thread = find_thread(tasks, tid, any_pid);
    if (thread == NONE)
        return;
    tasks->threads.items[thread].ended = true;
    int process = process_led_by(tasks, thread);
    if (process != NONE)
        tasks->processes.items[process].ended = true;
}

void hp_trace_list_process(struct hp_trace_tasks *tasks, uint32_t pid, uint32_t parent_pid,
                           const char *name)
{
    int parent = hp_trace_process(tasks, parent_pid), process = hp_trace_process(tasks, pid);
    const struct hp_trace_process *known = &tasks->processes.items[process];
    int known_parent = known->parent == NONE && known->creator != NONE
                           ? use_of(tasks, known->creator)->process
                           : known->parent;
    if (known_parent != NONE && known_parent != parent)
        process = start_process(tasks, pid, NULL);
    tasks->processes.items[process].parent = parent;
    process_use_of(tasks, process)->name = name;
}

static bool is_new_track(struct hp_trace_tasks *tasks, uint32_t track)
{
    if (!track || hp_map_get(&tasks->tracks, track, 0))
        return false;
    hp_map_put(&tasks->tracks, track, 0, true);
    return true;
}

void hp_trace_describe_thread(struct hp_trace_tasks *tasks, uint32_t track, uint32_t tid,
                              uint32_t pid, const char *name)
{
    int thread = hp_trace_thread_in(tasks, tid, pid);
    if (is_new_track(tasks, track)) {
        if (tasks->threads.items[thread].track) {
            add_thread(tasks, tid);
            thread = hp_trace_thread_in(tasks, tid, pid);
        }
        tasks->threads.items[thread].track = track;
    }
    hp_trace_name_thread(tasks, thread, name, HP_NAME_FROM_TRACK);
}

void hp_trace_describe_process(struct hp_trace_tasks *tasks, uint32_t track, uint32_t pid,
                               const char *name)
{
    int process = hp_trace_process(tasks, pid);
    if (is_new_track(tasks, track)) {
        if (tasks->processes.items[process].track)
            process = start_process(tasks, pid, NULL);
        tasks->processes.items[process].track = track;
    }
    if (!process_use_of(tasks, process)->name)
        process_use_of(tasks, process)->name = name;
}
