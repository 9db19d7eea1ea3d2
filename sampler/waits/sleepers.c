#include "sampler/waits/sleepers.h"

enum {
    SPARE_THREADS = 4096,
    FEW_THREADS = 64,
};

static void list(struct hp_sleepers *sleepers, struct hp_sleeper *thread)
{
    if (!thread->is_listed && thread->due_ns != UINT64_MAX) {
        thread->is_listed = true;
        HP_PUSH(sleepers->listed, thread - sleepers->threads.items);
    }
}

// Nothing says when a thread has ended, but it then wants no look.
static void forget_the_rest(struct hp_sleepers *sleepers)
{
    HP_KEEP(thread, sleepers->threads, thread->due_ns != UINT64_MAX);
    hp_map_deinit(&sleepers->by_tid);
    sleepers->by_tid = (struct hp_map){0};
    sleepers->listed.count = 0;
    sleepers->kept_count = sleepers->threads.count;
    HP_EACH (thread, sleepers->threads) {
        hp_map_put(&sleepers->by_tid, thread->call.tid, 0, thread - sleepers->threads.items + 1);
        thread->is_listed = false;
        list(sleepers, thread);
    }
}

void hp_sleepers_switch(struct hp_sleepers *sleepers, const struct hp_switch *change)
{
    if (sleepers->threads.count > 2 * sleepers->kept_count + SPARE_THREADS)
        forget_the_rest(sleepers);
    uint64_t index = HP_FIND_OR_PUSH(&sleepers->by_tid, change->tid, 0, sleepers->threads,
                                     {.call.tid = change->tid});
    struct hp_sleeper *thread = &sleepers->threads.items[index];
    bool blocks = change->out && !change->preempted;
    sleepers->blockings += blocks;
    if (change->time_ns <= thread->since_ns)
        return;
    thread->call.pid = change->pid;
    thread->since_ns = change->time_ns;

    thread->was_seen = false;
    thread->misses = 0;
    thread->due_ns = blocks ? 0 : UINT64_MAX;
    list(sleepers, thread);
}

void hp_sleepers_assume_blocked(struct hp_sleepers *sleepers, pid_t pid, pid_t tid,
                                uint64_t since_ns)
{
    if (!hp_map_get(&sleepers->by_tid, tid, 0))
        hp_sleepers_switch(sleepers, &(struct hp_switch){since_ns, pid, tid, .out = true});
}

struct hp_sleeper *hp_sleepers_next(struct hp_sleepers *sleepers, uint64_t now_ns, uint64_t draw)
{
    struct hp_sleeper *threads = sleepers->threads.items;
    // A long list is not gone through for each look.
    if (sleepers->listed.count <= FEW_THREADS || ++sleepers->turns % FEW_THREADS == 0)
        HP_KEEP(index, sleepers->listed,
                (threads[*index].is_listed = threads[*index].due_ns != UINT64_MAX));
    size_t count = sleepers->listed.count, first = draw % 2 && count ? draw / 2 % count : 0;
    struct hp_sleeper *again = NULL;
    for (size_t i = 0; i < count; i++) {
        struct hp_sleeper *thread = &threads[sleepers->listed.items[(first + i) % count]];
        if (thread->due_ns <= now_ns && thread->since_ns <= now_ns && !thread->was_seen)
            return thread;
        again = !again && thread->was_seen && thread->due_ns <= now_ns ? thread : again;
    }
    return again;
}

bool hp_sleepers_return(struct hp_sleepers *sleepers, const struct hp_sleeper *copy)
{
    uint64_t known = hp_map_get(&sleepers->by_tid, copy->call.tid, 0);
    struct hp_sleeper *thread = known ? &sleepers->threads.items[known - 1] : NULL;
    if (!thread || thread->since_ns != copy->since_ns)
        return false;
    bool is_listed = thread->is_listed;
    *thread = *copy;
    thread->is_listed = is_listed;
    list(sleepers, thread);
    return true;
}

void hp_sleepers_deinit(struct hp_sleepers *sleepers)
{
    free(sleepers->threads.items);
    free(sleepers->listed.items);
    hp_map_deinit(&sleepers->by_tid);
}
