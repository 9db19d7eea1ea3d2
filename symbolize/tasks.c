#include "symbolize/tasks.h"

#include "base/text.h"

static const char *intern(const struct hp_tasks *tasks, const char *text)
{
    return hp_intern(&tasks->modules->profile->strings, text);
}

static struct hp_process *process_of(struct hp_tasks *tasks, uint32_t pid)
{
    uint64_t index = HP_FIND_OR_PUSH(&tasks->by_pid, pid, 0, tasks->processes,
                                     {.pid = pid, .name = intern(tasks, pid ? "" : "swapper")});
    return &tasks->processes.items[index];
}

static struct hp_task *task_of(struct hp_tasks *tasks, uint32_t pid, uint32_t tid)
{
    uint64_t known = hp_map_get(&tasks->by_tid, pid, tid);
    if (!known) {
        const struct hp_process *process = process_of(tasks, pid);
        known = HP_PUSH(tasks->tasks, {.tid = tid,
                                       .process = process - tasks->processes.items,
                                       .name = process->name}) +
                1;
        hp_map_put(&tasks->by_tid, pid, tid, known);
    }
    return &tasks->tasks.items[known - 1];
}

static void set_alive(struct hp_tasks *tasks, struct hp_task *task, bool alive)
{
    uint32_t *living = &tasks->processes.items[task->process].living_threads;
    if (alive != task->alive && (alive || *living))
        *living += alive ? 1 : -1;
    task->alive = alive;
}

static void clear_address_space(struct hp_process *process)
{
    free(process->ranges.items);
    free(process->mappings.items);
    process->ranges = (hp_ranges){0};
    process->mappings = (__typeof__(process->mappings)){0};
}

// Copies only the mappings still in use, so it also compacts a process onto itself.
static void copy_address_space(struct hp_process *to, const struct hp_process *from)
{
    struct hp_process copy = {0};
    HP_EACH (range, from->ranges) {
        size_t mapping = HP_PUSH(copy.mappings, from->mappings.items[range->value]);
        HP_PUSH(copy.ranges, {range->start, range->end, mapping});
    }
    clear_address_space(to);
    to->ranges = copy.ranges;
    to->mappings = copy.mappings;
}

static struct hp_code_module *jit_of(struct hp_tasks *tasks, struct hp_process *process)
{
    if (!process->jit)
        process->jit = hp_modules_add_jit(tasks->modules, process->pid, process->started_ns);
    return process->jit;
}

static void apply_map(struct hp_tasks *tasks, const struct hp_event *event)
{
    const struct hp_map_event *map = &event->map;
    if (map->in_kernel)
        hp_modules_map_kernel(tasks->modules, map);
    if (map->in_kernel || !map->executable)
        return;
    struct hp_process *process = process_of(tasks, event->pid);
    struct hp_code_module *module = hp_modules_for_mapping(tasks->modules, event);
    if (!module)
        jit_of(tasks, process);                   // while its root can still be reached
    bool is_vdso = hp_equal(map->path, "[vdso]"); // older kernels give it a stray offset
    size_t mapping =
        HP_PUSH(process->mappings, {module, map->start - (is_vdso ? 0 : map->file_offset)});
    hp_ranges_paint(&process->ranges,
                    (struct hp_range){map->start, map->start + map->length, mapping});
    if (process->mappings.count > 2 * process->ranges.count + 16)
        copy_address_space(process, process);
    if (is_vdso) // the last thing that exec maps
        process->in_exec = false;
}

static void restart(struct hp_process *process, uint64_t time_ns)
{
    clear_address_space(process);
    *process =
        (struct hp_process){.pid = process->pid, .name = process->name, .started_ns = time_ns};
}

static void apply_name(struct hp_tasks *tasks, const struct hp_event *event)
{
    struct hp_task *task = task_of(tasks, event->pid, event->tid);
    struct hp_process *process = &tasks->processes.items[task->process];
    if (event->name.is_exec) {
        restart(process, event->time_ns);
        process->in_exec = true;
        task->row = 0;
        task->alive = false;
    }
    set_alive(tasks, task, true);
    task->name = intern(tasks, event->name.text);
    if (event->tid == event->pid || !*process->name)
        process->name = task->name;
    if (task->row) {
        struct hp_thread *row = &tasks->modules->profile->threads.items[task->row - 1];
        row->name = task->name;
        row->process_name = process->name;
    }
}

static void apply_fork(struct hp_tasks *tasks, const struct hp_event *event)
{
    struct hp_task parent = *task_of(tasks, event->parent.pid, event->parent.tid);
    struct hp_task *task = task_of(tasks, event->pid, event->tid);
    if (event->pid != event->parent.pid) {
        struct hp_process *process = &tasks->processes.items[task->process];
        restart(process, event->time_ns);
        copy_address_space(process, &tasks->processes.items[parent.process]);
        process->name = parent.name;
        task->alive = false;
    }
    task->row = 0;
    task->name = parent.name;
    set_alive(tasks, task, true);
}

static void apply_exit(struct hp_tasks *tasks, const struct hp_event *event)
{
    struct hp_task *task = task_of(tasks, event->pid, event->tid);
    bool was_alive = task->alive;
    set_alive(tasks, task, false);
    if (was_alive && !tasks->processes.items[task->process].living_threads)
        clear_address_space(&tasks->processes.items[task->process]);
}

void hp_tasks_apply(struct hp_tasks *tasks, const struct hp_event *event)
{
    if (event->type == HP_EVENT_MAP)
        apply_map(tasks, event);
    else if (event->type == HP_EVENT_NAME)
        apply_name(tasks, event);
    else if (event->type == HP_EVENT_FORK)
        apply_fork(tasks, event);
    else if (event->type == HP_EVENT_EXIT)
        apply_exit(tasks, event);
}

struct hp_process *hp_tasks_sampled(struct hp_tasks *tasks, const struct hp_event *event,
                                    uint32_t *thread_row)
{
    struct hp_task *task = task_of(tasks, event->pid, event->tid);
    struct hp_process *process = &tasks->processes.items[task->process];
    if (!task->row)
        task->row = HP_PUSH(tasks->modules->profile->threads,
                            {event->pid, event->tid, task->name, process->name}) +
                    1;
    process->in_exec &= event->sample.in_kernel;
    *thread_row = task->row - 1;
    return process;
}

struct hp_code_module *hp_tasks_resolve(struct hp_tasks *tasks, struct hp_process *process,
                                        uint64_t address, uint64_t *offset)
{
    const struct hp_range *range = hp_ranges_find(&process->ranges, address);
    if (!range)
        return NULL;
    const struct hp_mapping *mapping = &process->mappings.items[range->value];
    *offset = mapping->module ? address - mapping->file_start : address;
    return mapping->module ? mapping->module : jit_of(tasks, process);
}

void hp_tasks_deinit(struct hp_tasks *tasks)
{
    HP_EACH (process, tasks->processes)
        clear_address_space(process);
    free(tasks->processes.items);
    free(tasks->tasks.items);
    hp_map_deinit(&tasks->by_pid);
    hp_map_deinit(&tasks->by_tid);
}
