#include "symbolize/tasks.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/system_files.h"
#include "base/text.h"
#include "symbolize/jit_evidence.h"

enum {
    SWEEP_PERIOD_MS = 100
};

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

static size_t add_mapping(struct hp_process *process, struct hp_mapping mapping)
{
    if (mapping.module)
        mapping.module->mappings++;
    return HP_PUSH(process->mappings, mapping);
}

static void clear_address_space(struct hp_process *process)
{
    HP_EACH (mapping, process->mappings)
        if (mapping->module)
            mapping->module->mappings--;
    free(process->ranges.items);
    free(process->mappings.items);
    process->layout_id = 0;
    process->ranges = (hp_ranges){0};
    process->mappings = (__typeof__(process->mappings)){0};
}

// Copies only the mappings still in use, so it also compacts a process onto itself.
static void copy_address_space(struct hp_process *to, const struct hp_process *from)
{
    struct hp_process copy = {0};
    HP_EACH (range, from->ranges) {
        size_t mapping = add_mapping(&copy, from->mappings.items[range->value]);
        HP_PUSH(copy.ranges, {range->start, range->end, mapping});
    }
    clear_address_space(to);
    to->ranges = copy.ranges;
    to->mappings = copy.mappings;
}

static struct hp_code_module *jit_of(struct hp_tasks *tasks, struct hp_process *process)
{
    if (!process->jit)
        process->jit = hp_modules_add_jit(tasks->modules, process->pid, process->started_ns,
                                          process->heritage);
    return process->jit;
}

static const struct hp_mapping *mapping_of(const struct hp_process *process,
                                           const struct hp_range *range)
{
    return &process->mappings.items[range->value];
}

// The last range of a file that the mapping overlaps, or NULL.
static const struct hp_range *file_under(const struct hp_process *process,
                                         const struct hp_map_event *map)
{
    const struct hp_range *last = hp_ranges_floor(&process->ranges, map->start + map->length - 1);
    for (size_t i = last ? last - process->ranges.items + 1 : 0;
         i-- && process->ranges.items[i].end > map->start;)
        if (mapping_of(process, &process->ranges.items[i])->module)
            return &process->ranges.items[i];
    return NULL;
}

// Huge-page loaders put an anonymous copy of a file's code in its place. Generated code may also
// land where a library was; but then none of that file is left, and an executable never goes.
static bool is_copy_of_text(struct hp_tasks *tasks, const struct hp_process *process,
                            const struct hp_code_module *file, const struct hp_event *event)
{
    if (!file->binary || file == process->executable || tasks->modules->origin)
        return file->binary && file == process->executable;
    HP_SCOPED(hp_live_layout_deinit) struct hp_live_layout layout = {0};
    hp_live_layout_read(&layout, event->tid);
    return hp_live_layout_has_file(&layout, file->binary->path);
}

// For a mapping that was there before we came.
static bool restore_text(struct hp_tasks *tasks, struct hp_event *event)
{
    if (event->time_ns || tasks->modules->origin)
        return false;
    if (tasks->layout.pid != event->tid)
        hp_live_layout_read(&tasks->layout, event->tid);
    return hp_live_layout_restore_text(&tasks->layout, event);
}

static void apply_map(struct hp_tasks *tasks, const struct hp_event *original)
{
    struct hp_event event = *original;
    const struct hp_map_event *map = &event.map;
    if (map->in_kernel)
        hp_modules_map_kernel(tasks->modules, map);
    if (map->in_kernel || !map->executable)
        return;
    struct hp_process *process = process_of(tasks, event.pid);
    struct hp_code_module *module = hp_modules_for_mapping(tasks->modules, &event);
    const struct hp_range *replaced = file_under(process, map);
    // A file of hugetlbfs has a name, which is removed at once.
    if (!module ||
        (!module->binary && !map->build_id.size && hp_ends_with(map->path, " (deleted)"))) {
        if (replaced &&
            is_copy_of_text(tasks, process, mapping_of(process, replaced)->module, &event))
            return;
        if (restore_text(tasks, &event))
            module = hp_modules_for_mapping(tasks->modules, &event);
    }
    if (!module)
        jit_of(tasks, process); // while its root can still be reached
    else if (process->in_exec && !process->executable)
        process->executable = module;
    bool is_vdso = hp_equal(map->path, "[vdso]"); // older kernels give it a stray offset
    size_t mapping = add_mapping(
        process,
        (struct hp_mapping){module, .file_start = map->start - (is_vdso ? 0 : map->file_offset)});
    hp_ranges_paint(&process->ranges,
                    (struct hp_range){map->start, map->start + map->length, mapping});
    if (module)
        process->layout_id = 0;
    if (replaced || process->mappings.count > 2 * process->ranges.count + 16)
        copy_address_space(process, process);
    if (is_vdso) // the last thing that exec maps
        process->in_exec = false;
}

static void end_program(struct hp_process *process)
{
    clear_address_space(process);
    if (process->jit)
        hp_jit_map_close(process->jit->jit);
}

static void restart(struct hp_process *process, uint64_t time_ns)
{
    end_program(process);
    *process =
        (struct hp_process){.pid = process->pid, .name = process->name, .started_ns = time_ns};
}

static void apply_name(struct hp_tasks *tasks, const struct hp_event *event)
{
    struct hp_task *task = task_of(tasks, event->pid, event->tid);
    struct hp_process *process = &tasks->processes.items[task->process];
    if (event->name.is_exec) {
        restart(process, event->time_ns);
        process->in_exec = process->is_fresh = true;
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
        const struct hp_process *from = &tasks->processes.items[parent.process];
        copy_address_space(process, from);
        process->executable = from->executable;
        process->heritage = from->jit ? hp_jit_map_bequeath(from->jit->jit) : from->heritage;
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
        end_program(&tasks->processes.items[task->process]);
}

void hp_tasks_apply(struct hp_tasks *tasks, const struct hp_event *event)
{
    tasks->last_ns = HP_MAX(tasks->last_ns, event->time_ns);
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
                            {event->pid, event->tid, task->name, .process_name = process->name}) +
                    1;
    tasks->last_ns = HP_MAX(tasks->last_ns, event->time_ns);
    process->in_exec &= event->sample.in_kernel;
    process->is_fresh &= event->sample.in_kernel;
    *thread_row = task->row - 1;
    return process;
}

// After its last mapping, exec still has the new stack to write.
bool hp_process_lacks_user_stack(const struct hp_process *process,
                                 const struct hp_sample_event *sample)
{
    return sample->in_kernel &&
           (sample->is_kernel_only || process->in_exec || !process->ranges.count ||
            (process->is_fresh && sample->user.known >> HP_RIP & 1 &&
             !hp_ranges_find(&process->ranges, sample->user.value[HP_RIP])));
}

struct hp_code_module *hp_tasks_resolve(struct hp_tasks *tasks, struct hp_process *process,
                                        uint64_t address, uint64_t *offset)
{
    const struct hp_range *range = hp_ranges_find(&process->ranges, address);
    if (!range)
        return NULL;
    const struct hp_mapping *mapping = &process->mappings.items[range->value];
    *offset = mapping->module ? address - mapping->file_start : address;
    if (mapping->module)
        return mapping->module;
    if (!jit_of(tasks, process)->jit_round)
        hp_jit_gather_evidence(tasks->modules, process);
    return process->jit;
}

// Listing all mappings takes the target's lock for long, so one that has its link is left at that.
static bool seems_unmapped(const struct hp_process *process, const struct hp_range *range)
{
    const struct hp_code_module *module = mapping_of(process, range)->module;
    if (!module || !module->binary || module == process->executable ||
        *module->binary->path == '[' || hp_is_system_file(module->binary->path))
        return false;
    HP_AUTO_FREE char *link = hp_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, process->pid,
                                        range->start, range->end);
    struct stat status;
    return lstat(link, &status) < 0;
}

// A mapping is dropped once the events have caught up with the time that it was found gone.
static void sweep_process(const struct hp_tasks *tasks, struct hp_process *process)
{
    HP_SCOPED(hp_live_layout_deinit) struct hp_live_layout layout = {0};
    HP_EACH (range, process->ranges) {
        struct hp_mapping *mapping = &process->mappings.items[range->value];
        if (mapping->unmapped_ns || !seems_unmapped(process, range))
            continue;
        if (!layout.pid)
            hp_live_layout_read(&layout, process->pid);
        if (layout.lines.count && !hp_live_layout_has_code(&layout, range->start))
            mapping->unmapped_ns = hp_now_ns();
    }
    size_t count = process->ranges.count;
    HP_KEEP(range, process->ranges,
            !mapping_of(process, range)->unmapped_ns ||
                mapping_of(process, range)->unmapped_ns > tasks->last_ns);
    if (process->ranges.count < count)
        copy_address_space(process, process);
}

void hp_tasks_sweep(struct hp_tasks *tasks)
{
    hp_live_layout_deinit(&tasks->layout);
    int64_t now_ns = hp_now_ns();
    if (tasks->modules->origin || now_ns - tasks->swept_ns < SWEEP_PERIOD_MS * HP_NS_PER_MS)
        return;
    tasks->swept_ns = now_ns;
    HP_EACH (process, tasks->processes)
        sweep_process(tasks, process);
}

void hp_tasks_deinit(struct hp_tasks *tasks)
{
    HP_EACH (process, tasks->processes)
        clear_address_space(process);
    free(tasks->processes.items);
    free(tasks->tasks.items);
    hp_live_layout_deinit(&tasks->layout);
    hp_map_deinit(&tasks->by_pid);
    hp_map_deinit(&tasks->by_tid);
}
