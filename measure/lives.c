#include "measure/lives.h"

#include "base/text.h"
#include "sampler/processes.h"

enum {
    LONGEST_COMMAND = 4096,
    MOST_READINGS = 5, // exec itself maps three files
    // Beyond these, only processes that are sampled get a row or a command.
    MOST_UNSAMPLED = 1 << 17,
    MOST_COMMAND_BYTES = 8 << 20,
};

static struct hp_process_life *find(const struct hp_lives *lives, uint32_t pid)
{
    uint64_t known = hp_map_get(&lives->by_pid, pid, 0);
    return known && known <= lives->profile->processes.count
               ? &lives->profile->processes.items[known - 1]
               : NULL;
}

static struct hp_process_life *begin(struct hp_lives *lives, struct hp_process_life life)
{
    struct hp_process_status status;
    if (!life.parent && lives->reads_proc && hp_process_read_status(life.pid, &status))
        life.parent = status.parent;
    life.name = hp_intern(&lives->profile->strings, life.name);
    hp_map_put(&lives->by_pid, life.pid, 0, HP_PUSH(lives->profile->processes, life) + 1);
    return find(lives, life.pid);
}

static void read_command(struct hp_lives *lives, struct hp_process_life *life)
{
    HP_AUTO_FREE char *whole = lives->reads_proc ? hp_process_command(life->pid) : NULL;
    if (!whole || !*whole)
        return;
    HP_AUTO_FREE char *command =
        strlen(whole) > LONGEST_COMMAND ? hp_text_elide(whole, LONGEST_COMMAND) : HP_MOVE(whole);
    life->command = hp_intern(&lives->profile->strings, command);
    lives->command_bytes += strlen(command);
}

static void add_fork(struct hp_lives *lives, const struct hp_event *event, int64_t time_ns)
{
    const struct hp_process_life *parent = find(lives, event->parent.pid);
    if (lives->profile->processes.count >= MOST_UNSAMPLED)
        hp_map_put(&lives->by_pid, event->pid, 0, UINT64_MAX);
    else
        begin(lives,
              (struct hp_process_life){event->pid, event->parent.pid, parent ? parent->name : NULL,
                                       parent ? parent->command : NULL, .started_ns = time_ns});
}

static void add_name(struct hp_lives *lives, const struct hp_event *event, int64_t time_ns)
{
    struct hp_process_life *life = find(lives, event->pid);
    bool is_new = !life;
    if (is_new && lives->profile->processes.count >= MOST_UNSAMPLED)
        return;
    if (is_new)
        life = begin(lives, (struct hp_process_life){
                                event->pid, .started_ns = event->name.is_exec ? time_ns : 0});
    life->name = hp_intern(&lives->profile->strings, event->name.text);
    if (event->name.is_exec) {
        life->command = NULL;
        life->ended_ns = 0;
    }
    if ((is_new || event->name.is_exec) && lives->command_bytes < MOST_COMMAND_BYTES)
        read_command(lives, life);
}

// By its first sample, a process that is still there has its arguments, or the title that it chose.
void hp_lives_link(struct hp_lives *lives)
{
    for (; lives->linked_threads < lives->profile->threads.count; lives->linked_threads++) {
        struct hp_thread *thread = &lives->profile->threads.items[lives->linked_threads];
        struct hp_process_life *life = find(lives, thread->pid);
        if (!life)
            life =
                begin(lives, (struct hp_process_life){thread->pid, .name = thread->process_name});
        if (!life->ended_ns && (!life->command || thread->tid == thread->pid))
            read_command(lives, life);
        thread->life = life - lives->profile->processes.items + 1;
    }
}

// The kernel tells of an exec before the new program has its arguments.
static void read_again(struct hp_lives *lives, const struct hp_event *event)
{
    struct hp_process_life *life = lives->reads_proc ? find(lives, event->pid) : NULL;
    if (!life || life->command || life->ended_ns || lives->command_bytes >= MOST_COMMAND_BYTES)
        return;
    uint64_t index = life - lives->profile->processes.items,
             readings = hp_map_get(&lives->readings, index, hp_string_id(life->name));
    if (readings < MOST_READINGS) {
        hp_map_put(&lives->readings, index, hp_string_id(life->name), readings + 1);
        read_command(lives, life);
    }
}

void hp_lives_add(struct hp_lives *lives, const struct hp_event *event, int64_t elapsed_ns)
{
    hp_lives_link(lives);
    // What was there before the recording has no time.
    int64_t time_ns = event->time_ns ? elapsed_ns + 1 : 0;
    if (event->type == HP_EVENT_FORK && event->pid != event->parent.pid) {
        add_fork(lives, event, time_ns);
    } else if (event->type == HP_EVENT_NAME && event->pid == event->tid) {
        add_name(lives, event, time_ns);
    } else if (event->type == HP_EVENT_EXIT) {
        struct hp_process_life *life = find(lives, event->pid);
        if (life && (life->ended_ns || event->pid == event->tid))
            life->ended_ns = time_ns;
    } else if (event->type == HP_EVENT_MAP || event->type == HP_EVENT_WAIT ||
               (event->type == HP_EVENT_SAMPLE && !event->sample.in_kernel)) {
        read_again(lives, event);
    }
}
