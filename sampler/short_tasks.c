#include "sampler/short_tasks.h"

#include <math.h>

#include "base/clock.h"

// A task leaves half a period unsampled. Credit grows where one ends in every five periods, which
// is where more than a tenth would be missed.
enum {
    SHORT_LIFE_PERIODS = 10,
    CREDIT_PER_TASK = 5,
    ENOUGH_CREDIT = 8 * CREDIT_PER_TASK,
    MOST_CREDIT = 12 * CREDIT_PER_TASK,
};

static struct hp_task_life *life_of(struct hp_short_tasks *tasks, uint32_t tid)
{
    uint64_t index = HP_FIND_OR_PUSH(&tasks->by_tid, tid, 0, tasks->lives, {.tid = tid});
    return &tasks->lives.items[index];
}

void hp_short_tasks_add_thread(struct hp_short_tasks *tasks, uint32_t tid)
{
    life_of(tasks, tid)->born_ns = 1;
}

void hp_short_tasks_add(struct hp_short_tasks *tasks, const struct hp_event *event)
{
    if (event->type != HP_EVENT_FORK && event->type != HP_EVENT_EXIT &&
        !(event->type == HP_EVENT_NAME && event->name.is_exec))
        return;
    struct hp_task_life *life = life_of(tasks, event->tid);
    life->pid = event->pid;
    if (event->type == HP_EVENT_EXIT)
        life->ended_ns = HP_MAX(life->ended_ns, event->time_ns);
    // A thread that calls exec takes over the id of its leader, which has just ended.
    else if (event->type == HP_EVENT_FORK || !life->born_ns ||
             (life->born_ns <= life->ended_ns && life->ended_ns < event->time_ns))
        life->born_ns = event->time_ns;
    else
        return;
    if (life->born_ns && life->born_ns <= life->ended_ns &&
        life->ended_ns - life->born_ns < SHORT_LIFE_PERIODS * tasks->period_ns) {
        tasks->credit += CREDIT_PER_TASK;
        tasks->short_threads += event->pid != event->tid;
        tasks->last_ended_ns = HP_MAX(tasks->last_ended_ns, life->ended_ns);
    }
}

bool hp_short_tasks_watched(const struct hp_short_tasks *tasks, uint32_t tid, uint64_t time_ns)
{
    uint64_t known = hp_map_get(&tasks->by_tid, tid, 0);
    if (!known)
        return false;
    const struct hp_task_life *life = &tasks->lives.items[known - 1];
    return life->born_ns && life->born_ns <= time_ns &&
           (life->ended_ns < life->born_ns || time_ns <= life->ended_ns);
}

// An idle target uses up no credit, so time ends it too.
bool hp_short_tasks_abound(struct hp_short_tasks *tasks, double sampled_periods, uint64_t now_ns)
{
    tasks->credit = fmin(fmax(tasks->credit - sampled_periods, 0), MOST_CREDIT);
    tasks->abound = tasks->abound ? tasks->credit > 0 : tasks->credit >= ENOUGH_CREDIT;
    tasks->short_threads = tasks->credit > 0 ? tasks->short_threads : 0;
    return tasks->abound && now_ns < tasks->last_ended_ns + HP_NS_PER_SECOND;
}

void hp_short_tasks_bequeath(const struct hp_short_tasks *tasks, uint64_t time_ns,
                             struct hp_lineage *lineage)
{
    HP_EACH (life, tasks->lives)
        if (life->pid == life->tid && hp_short_tasks_watched(tasks, life->tid, time_ns))
            hp_lineage_add(lineage, life->pid, time_ns);
}

void hp_short_tasks_deinit(struct hp_short_tasks *tasks)
{
    free(tasks->lives.items);
    hp_map_deinit(&tasks->by_tid);
}
