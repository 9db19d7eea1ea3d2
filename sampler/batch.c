#include "sampler/batch.h"

#include <string.h>

void hp_batch_add(struct hp_batch *batch, const struct hp_event *event)
{
    struct hp_arena *arena = &batch->arena;
    struct hp_event *copy = hp_arena_copy(arena, event, sizeof(*event));
    if (event->type == HP_EVENT_SAMPLE) {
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

static int earliest_first(const void *left, const void *right)
{
    const struct hp_event *const *a = left, *const *b = right;
    return HP_ORDER((*a)->time_ns, (*b)->time_ns);
}

void hp_batch_sort_by_time(struct hp_batch *batch)
{
    HP_SORT(batch->events, earliest_first);
}

void hp_batch_destroy(struct hp_batch *batch)
{
    free(batch->events.items);
    hp_arena_deinit(&batch->arena);
    free(batch);
}

void hp_batch_queue_push(struct hp_batch_queue *queue, struct hp_batch *batch)
{
    queue->backlog_bytes += batch->arena.used_bytes;
    pthread_mutex_lock(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
}

void hp_batch_queue_close(struct hp_batch_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
}

struct hp_batch *hp_batch_queue_take(struct hp_batch_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (!queue->first && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    struct hp_batch *list = HP_MOVE(queue->first);
    pthread_mutex_unlock(&queue->lock);
    return list;
}

struct hp_batch *hp_batch_queue_finish(struct hp_batch_queue *queue, struct hp_batch *batch)
{
    struct hp_batch *next = batch->next;
    queue->backlog_bytes -= batch->arena.used_bytes;
    hp_batch_destroy(batch);
    return next;
}
