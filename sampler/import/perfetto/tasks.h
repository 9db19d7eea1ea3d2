// Which thread and which process an id means at each moment of a trace, by trace_processor's rules.
// Threads and processes are indexes into the utilisation's; 0 is the idle task of both.
#ifndef HP_SAMPLER_IMPORT_PERFETTO_TASKS_H
#define HP_SAMPLER_IMPORT_PERFETTO_TASKS_H

#include "profile/utilisation.h"

// A name gives way to a later one of at least its rank.
enum hp_name_rank {
    HP_NAME_FROM_FTRACE,
    HP_NAME_FROM_PROCESS_TREE,
    HP_NAME_FROM_TRACK,
    HP_NAME_FIXED
};

struct hp_trace_tasks {
    struct hp_utilisation *utilisation;
    HP_VEC(struct hp_trace_thread {
        int older;   // the thread that had the tid before, or -1
        int sibling; // a ring of threads that share a process which is not known yet
        enum hp_name_rank name_rank;
        uint32_t track;
        bool ended;
    }) threads;
    HP_VEC(struct hp_trace_process {
        int parent;  // -1 if no process tree has named it
        int creator; // the thread that forked it, or -1
        uint32_t track;
        bool ended;
        bool replaced; // its pid went to another while it seemed to live
    }) processes;
    struct hp_map thread_by_tid, process_by_pid; // the newest
    struct hp_map tracks;                        // those met so far
};

void hp_trace_tasks_init(struct hp_trace_tasks *tasks, struct hp_utilisation *utilisation);
void hp_trace_tasks_deinit(struct hp_trace_tasks *tasks);

// These three create what they do not find.
int hp_trace_thread(struct hp_trace_tasks *tasks, uint32_t tid);
int hp_trace_thread_in(struct hp_trace_tasks *tasks, uint32_t tid, uint32_t pid);
int hp_trace_process(struct hp_trace_tasks *tasks, uint32_t pid);

// Names are the utilisation's own, or NULL for none.
void hp_trace_name_thread(struct hp_trace_tasks *tasks, int thread, const char *name,
                          enum hp_name_rank rank);
void hp_trace_rename(struct hp_trace_tasks *tasks, uint32_t tid, const char *name);
void hp_trace_start_thread(struct hp_trace_tasks *tasks, uint32_t tid, uint32_t creator_tid,
                           const char *name);
void hp_trace_fork(struct hp_trace_tasks *tasks, uint32_t pid, uint32_t creator_tid,
                   const char *name);
void hp_trace_end_thread(struct hp_trace_tasks *tasks, uint32_t tid);
void hp_trace_list_process(struct hp_trace_tasks *tasks, uint32_t pid, uint32_t parent_pid,
                           const char *name);

// A second track for one id shows that the id was reused. Track 0 is none.
void hp_trace_describe_thread(struct hp_trace_tasks *tasks, uint32_t track, uint32_t tid,
                              uint32_t pid, const char *name);
void hp_trace_describe_process(struct hp_trace_tasks *tasks, uint32_t track, uint32_t pid,
                               const char *name);

#endif
