#include "sampler/handover.h"

#include <semaphore.h>

struct hp_handover {
    struct hp_event_set *set;
    struct hp_event_set *_Atomic successor;
    pthread_t thread;
    sem_t decided;
    _Atomic bool is_complete;
};

static void *run(void *argument)
{
    struct hp_handover *handover = argument;
    struct hp_event_set *successor = NULL;
    // The old events still serve.
    hp_error_destroy(hp_event_set_open_successor(handover->set, &successor));
    handover->successor = successor;
    while (sem_wait(&handover->decided) < 0)
        continue;
    if (handover->is_complete)
        hp_event_set_retire(handover->set, successor);
    else
        hp_event_set_destroy(successor);
    return NULL;
}

struct hp_handover *hp_handover_begin(struct hp_event_set *set)
{
    HP_AUTO_FREE struct hp_handover *handover = HP_NEW(struct hp_handover);
    handover->set = set;
    sem_init(&handover->decided, 0, 0);
    return pthread_create(&handover->thread, NULL, run, handover) ? NULL : HP_MOVE(handover);
}

struct hp_event_set *hp_handover_successor(const struct hp_handover *handover)
{
    return handover->successor;
}

void hp_handover_complete(struct hp_handover *handover)
{
    handover->is_complete = true;
    sem_post(&handover->decided);
}

void hp_handover_destroy(struct hp_handover *handover)
{
    if (!handover)
        return;
    sem_post(&handover->decided);
    pthread_join(handover->thread, NULL);
    sem_destroy(&handover->decided);
    free(handover);
}
