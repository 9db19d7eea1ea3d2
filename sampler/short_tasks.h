// Each thread starts a fresh period, so one that lives for less is never sampled. This follows the
// target's threads, and says when so many are short that another event should sample them.
#ifndef HP_SAMPLER_SHORT_TASKS_H
#define HP_SAMPLER_SHORT_TASKS_H

#include "base/map.h"
#include "base/vec.h"
#include "sampler/lineage.h"

struct hp_short_tasks {
    uint64_t period_ns;     // of the usual samples
    uint64_t short_threads; // since short tasks were last few; processes apart

    // The rest is private.
    HP_VEC(struct hp_task_life {
        uint64_t born_ns, ended_ns;
        uint32_t pid, tid;
    }) lives;
    struct hp_map by_tid;
    double credit; // in periods: short tasks add to it, and samples use it up
    uint64_t last_ended_ns;
    bool abound;
};

// For a thread that was there before its events.
void hp_short_tasks_add_thread(struct hp_short_tasks *tasks, uint32_t tid);

// Takes any record of the target's threads. A thread's exit may come before its birth.
void hp_short_tasks_add(struct hp_short_tasks *tasks, const struct hp_event *event);

// Whether the target's own events were watching the thread at that time.
bool hp_short_tasks_watched(const struct hp_short_tasks *tasks, uint32_t tid, uint64_t time_ns);

// Takes the usual periods that samples have covered since the last call.
bool hp_short_tasks_abound(struct hp_short_tasks *tasks, double sampled_periods, uint64_t now_ns);

// Adds the processes whose main threads are watched at that time.
void hp_short_tasks_bequeath(const struct hp_short_tasks *tasks, uint64_t time_ns,
                             struct hp_lineage *lineage);

void hp_short_tasks_deinit(struct hp_short_tasks *tasks);

#endif
