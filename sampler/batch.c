#include "sampler/batch.h"

#include <string.h>

#include "base/ranges.h"

enum {
    PREFETCHED_EVENTS = 4
};

void hp_batch_add(struct hp_batch *batch, const struct hp_event *event)
{
    struct hp_arena *arena = &batch->arena;
    struct hp_event *copy = hp_arena_copy(arena, event, sizeof(*event));
    if (event->polled)
        copy->polled = hp_arena_copy(arena, event->polled, sizeof(*event->polled));
    if (event->type == HP_EVENT_SAMPLE || event->type == HP_EVENT_WAIT) {
        struct hp_sample_event *sample = &copy->sample;
        sample->stack = hp_arena_copy(arena, sample->stack, sample->stack_size);
        sample->callchain = hp_arena_copy(arena, sample->callchain, sample->callchain_length * 8);
        sample->raw = hp_arena_copy(arena, sample->raw, sample->raw_size);
    } else if (event->type == HP_EVENT_MAP) {
        copy->map.path = hp_arena_copy(arena, event->map.path, strlen(event->map.path) + 1);
    } else if (event->type == HP_EVENT_NAME) {
        copy->name.text = hp_arena_copy(arena, event->name.text, strlen(event->name.text) + 1);
    }
    HP_PUSH(batch->events, copy);
}

void hp_batch_add_switch(struct hp_batch *batch, unsigned cpu, const struct hp_switch *change)
{
    hp_merge *merge = &batch->switches_by_cpu;
    size_t position = HP_PUSH(batch->switches, *change);
    if (!merge->count || merge->items[merge->count - 1].source != cpu)
        HP_PUSH(*merge, {change->time_ns, cpu, .position = position});
    merge->items[merge->count - 1].end = position + 1;
}

// Events lie far apart, so each is read only once.
void hp_batch_sort(struct hp_batch *batch)
{
    size_t count = batch->events.count;
    HP_AUTO_FREE struct hp_event **added = hp_memdup(batch->events.items, count * sizeof(void *));
    HP_AUTO_VEC hp_ranges order = {0};
    HP_RESERVE(order, count);
    for (; order.count < count; order.count++)
        order.items[order.count] =
            (struct hp_range){added[order.count]->time_ns, .value = order.count};
    hp_ranges_sort(&order);
    for (size_t i = 0; i < count; i++)
        batch->events.items[i] = added[order.items[i].value];
}

// Hands over the switches up to `until_ns`. `event` is zero but for what a switch has.
static void deliver_switches(struct hp_batch *batch, uint64_t until_ns, struct hp_event *event,
                             const struct hp_event_sink *sink)
{
    hp_merge *merge = &batch->switches_by_cpu;
    while (merge->count && (uint64_t)merge->items->time_ns <= until_ns) {
        const struct hp_merge_head *head = merge->items;
        const struct hp_switch *change = &batch->switches.items[head->position];
        event->pid = change->pid;
        event->tid = change->tid;
        event->cpu = head->source;
        event->time_ns = change->time_ns;
        event->context_switch.out = change->out;
        event->context_switch.preempted = change->preempted;
        event->context_switch.of_cpu = change->of_cpu;
        sink->consume(sink->context, event);
        size_t next = head->position + 1;
        hp_merge_advance(merge, next, next < head->end ? change[1].time_ns : 0);
    }
}

void hp_batch_deliver(struct hp_batch *batch, const struct hp_event_sink *sink)
{
    hp_batch_sort(batch);
    hp_batch_deliver_unsorted(batch, sink);
}

void hp_batch_deliver_unsorted(struct hp_batch *batch, const struct hp_event_sink *sink)
{
    struct hp_event change = {.type = HP_EVENT_SWITCH};
    hp_merge_begin(&batch->switches_by_cpu);
    if (sink->expect)
        sink->expect(sink->context, batch->events.items, batch->events.count);
    HP_EACH (event, batch->events) {
        if (event + PREFETCHED_EVENTS < batch->events.items + batch->events.count)
            for (size_t at = 0; at < sizeof(**event) + HP_CACHE_LINE_BYTES;
                 at += HP_CACHE_LINE_BYTES)
                hp_prefetch((const char *)event[PREFETCHED_EVENTS] + at);
        // A loss bears the time of the first record after it, and must come before that.
        deliver_switches(batch, (*event)->time_ns - ((*event)->type == HP_EVENT_LOST), &change,
                         sink);
        sink->consume(sink->context, *event);
    }
    deliver_switches(batch, UINT64_MAX, &change, sink);
    if (sink->expect)
        sink->expect(sink->context, NULL, 0);
}

void hp_batch_absorb(struct hp_batch *batch, struct hp_batch *part)
{
    size_t offset = batch->switches.count;
    HP_EACH (event, part->events)
        HP_PUSH(batch->events, *event);
    HP_EACH (change, part->switches)
        HP_PUSH(batch->switches, *change);
    HP_EACH (head, part->switches_by_cpu)
        HP_PUSH(batch->switches_by_cpu,
                {head->time_ns, head->source, offset + head->position, offset + head->end});
    part->events.count = part->switches.count = part->switches_by_cpu.count = 0;
    hp_arena_absorb(&batch->arena, &part->arena);
}

void hp_batch_deinit(struct hp_batch *batch)
{
    free(batch->switches.items);
    free(batch->switches_by_cpu.items);
    free(batch->events.items);
    hp_arena_deinit(&batch->arena);
}

void hp_batch_destroy(struct hp_batch *batch)
{
    hp_batch_deinit(batch);
    free(batch);
}

void hp_batch_queue_push(struct hp_batch_queue *queue, struct hp_batch *batch)
{
    queue->backlog_bytes += batch->arena.used_bytes;
    queue->backlog_switches += batch->switches.count;
    HP_LOCK(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
}

// Signalled after the lock is given up, or the consumer would wake only to wait for that.
void hp_batch_queue_hand_over(struct hp_batch_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool is_due = queue->is_due = queue->first;
    pthread_mutex_unlock(&queue->lock);
    if (is_due)
        pthread_cond_signal(&queue->changed);
}

void hp_batch_queue_close(struct hp_batch_queue *queue)
{
    HP_LOCK(&queue->lock);
    queue->closed = true;
    pthread_cond_signal(&queue->changed);
}

struct hp_batch *hp_batch_queue_take(struct hp_batch_queue *queue)
{
    HP_LOCK(&queue->lock);
    while (!queue->is_due && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->is_due = false;
    return HP_MOVE(queue->first);
}

struct hp_batch *hp_batch_queue_finish(struct hp_batch_queue *queue, struct hp_batch *batch)
{
    struct hp_batch *next = batch->next;
    queue->backlog_bytes -= batch->arena.used_bytes;
    queue->backlog_switches -= batch->switches.count;
    hp_batch_destroy(batch);
    return next;
}
