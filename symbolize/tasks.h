// Processes, their threads and their address spaces, as they are at the time of the last event.
#ifndef HP_SYMBOLIZE_TASKS_H
#define HP_SYMBOLIZE_TASKS_H

#include "symbolize/live_layout.h"

struct hp_mapping {
    struct hp_code_module *module; // NULL for generated code
    uint64_t file_start;           // the address at which offset 0 of the file would be
    uint64_t unmapped_ns;          // when it was found to be gone, or 0
};

struct hp_process {
    uint32_t pid, living_threads;
    const char *name;
    uint64_t started_ns;
    bool in_exec;  // its registers are still those of the program it is replacing
    bool is_fresh; // they may be: no sample has been in its new program yet
    const struct hp_code_module *executable;
    struct hp_code_module *jit;
    struct hp_jit_heritage heritage;
    hp_ranges ranges; // the value indexes `mappings`
    HP_VEC(struct hp_mapping) mappings;
    uint64_t layout_id; // 0 until hp_tasks_layout_id() is asked
};

struct hp_task {
    uint32_t tid;
    uint32_t process; // an index into the processes
    uint32_t row;     // in the profile's threads, plus one; 0 until it is sampled
    bool alive;
    const char *name;
};

struct hp_tasks {
    struct hp_modules *modules;
    HP_VEC(struct hp_process) processes;
    HP_VEC(struct hp_task) tasks;
    struct hp_map by_pid, by_tid;
    struct hp_live_layout layout; // of the process that is being listed, as on attaching
    uint64_t last_ns;             // of the last event
    int64_t swept_ns;
    uint64_t last_layout_id;
};

// Follows mappings, names, forks and exits.
void hp_tasks_apply(struct hp_tasks *tasks, const struct hp_event *event);

// NULL if it is unknown.
static inline struct hp_process *hp_tasks_find(const struct hp_tasks *tasks, uint32_t pid)
{
    uint64_t known = hp_map_get(&tasks->by_pid, pid, 0);
    return known ? &tasks->processes.items[known - 1] : NULL;
}

// Never 0, and the same for as long as the files that the process maps are, and their places.
static inline uint64_t hp_tasks_layout_id(struct hp_tasks *tasks, struct hp_process *process)
{
    if (!process->layout_id)
        process->layout_id = ++tasks->last_layout_id;
    return process->layout_id;
}

// The process of a sample, valid until the next call here, and its thread's row in the profile.
struct hp_process *hp_tasks_sampled(struct hp_tasks *tasks, const struct hp_event *event,
                                    uint32_t *thread_row);

// Kernel threads have none, and neither has a task in the middle of exec or exit.
bool hp_process_lacks_user_stack(const struct hp_process *process,
                                 const struct hp_sample_event *sample);

// The module at `address`, or NULL. `*offset` is the offset in its file; in a JIT, the address.
struct hp_code_module *hp_tasks_resolve(struct hp_tasks *tasks, struct hp_process *process,
                                        uint64_t address, uint64_t *offset);

// Drops the mappings of files that live processes have unmapped, of which no event tells.
void hp_tasks_sweep(struct hp_tasks *tasks);

void hp_tasks_deinit(struct hp_tasks *tasks);

#endif
