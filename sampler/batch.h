// Events copied out of the rings, and the queue that carries them to the analysis thread.
#ifndef HP_SAMPLER_BATCH_H
#define HP_SAMPLER_BATCH_H

#include <pthread.h>

#include "base/arena.h"
#include "profile/event.h"
#include "sampler/merge.h"
#include "sampler/stack_bases.h"

// A tenth of the size of an event, since there can be millions in a second.
struct hp_switch {
    uint64_t time_ns;
    uint32_t pid, tid;
    bool out, preempted, of_cpu;
};

struct hp_batch {
    struct hp_batch *next;
    HP_VEC(struct hp_event *) events;
    struct hp_arena arena; // the events and all they point to
    HP_VEC(struct hp_switch) switches;
    hp_merge switches_by_cpu; // stretches of them, whose source is the CPU
};

// Copies `event` and what it points to.
void hp_batch_add(struct hp_batch *batch, const struct hp_event *event);

// A CPU's switches are added in time order.
void hp_batch_add_switch(struct hp_batch *batch, unsigned cpu, const struct hp_switch *change);

// Puts the events in time order.
void hp_batch_sort(struct hp_batch *batch);

// Hands over events and switches in time order. Call it once.
void hp_batch_deliver(struct hp_batch *batch, const struct hp_event_sink *sink);

// The same for events that are in the order wanted.
void hp_batch_deliver_unsorted(struct hp_batch *batch, const struct hp_event_sink *sink);

// Takes over all that `part` holds, whose switches are of other CPUs, and leaves it empty.
void hp_batch_absorb(struct hp_batch *batch, struct hp_batch *part);

void hp_batch_deinit(struct hp_batch *batch);
void hp_batch_destroy(struct hp_batch *batch);

struct hp_batch_queue {
    struct hp_stack_bases *stack_bases; // the consumer's hints; borrowed
    struct hp_arena_pool spare_blocks;
    _Atomic enum hp_haste haste; // the consumer's
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct hp_batch *first, *last;
    bool is_due, closed;
    // Pushed and not yet finished. Switches are counted apart, so that they cannot cost samples.
    _Atomic size_t backlog_bytes, backlog_switches;
};

#define HP_BATCH_QUEUE_INIT                                                                        \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,                    \
        .spare_blocks.lock = PTHREAD_MUTEX_INITIALIZER                                             \
    }

// Never waits for the consumer.
void hp_batch_queue_push(struct hp_batch_queue *queue, struct hp_batch *batch);

// Wakes the consumer for what has been pushed.
void hp_batch_queue_hand_over(struct hp_batch_queue *queue);
void hp_batch_queue_close(struct hp_batch_queue *queue);

// Waits until batches are handed over, and returns all as a list; NULL once the queue is closed and
// empty.
struct hp_batch *hp_batch_queue_take(struct hp_batch_queue *queue);

// Destroys a batch that was taken, and returns the next in its list.
struct hp_batch *hp_batch_queue_finish(struct hp_batch_queue *queue, struct hp_batch *batch);

#endif
