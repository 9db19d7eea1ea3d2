#include "sampler/crew.h"

#include <pthread.h>
#include <stdbool.h>

#include "base/vec.h"
#include "sampler/priority.h"

struct hp_crew {
    const char *name;
    hp_crew_job *job;
    void *context;
    HP_VEC(pthread_t) helpers;
    _Atomic size_t next_item;

    pthread_mutex_t lock; // for the rest
    pthread_cond_t wanted, done;
    size_t items, free_seats, busy_helpers;
    bool is_dismissed;
};

struct hp_crew *hp_crew_create(const char *name, hp_crew_job *job, void *context)
{
    struct hp_crew *crew = HP_NEW(struct hp_crew);
    *crew = (struct hp_crew){name,
                             job,
                             context,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .wanted = PTHREAD_COND_INITIALIZER,
                             .done = PTHREAD_COND_INITIALIZER};
    return crew;
}

// It is called with the lock held, and lets go of it meanwhile.
static void work(struct hp_crew *crew, size_t worker)
{
    size_t items = crew->items;
    pthread_mutex_unlock(&crew->lock);
    for (size_t item; (item = crew->next_item++) < items;)
        crew->job(crew->context, worker, item);
    pthread_mutex_lock(&crew->lock);
    crew->free_seats = 0;
}

static void *help(void *argument)
{
    struct hp_crew *crew = argument;
    pthread_setname_np(pthread_self(), crew->name);
    hp_ask_to_run_promptly();
    HP_LOCK(&crew->lock);
    while (!crew->is_dismissed) {
        if (!crew->free_seats) {
            pthread_cond_wait(&crew->wanted, &crew->lock);
            continue;
        }
        size_t seat = crew->free_seats--;
        // Each wakes the next, so that the owner pays for one.
        if (crew->free_seats)
            pthread_cond_signal(&crew->wanted);
        crew->busy_helpers++;
        work(crew, seat);
        if (!--crew->busy_helpers)
            pthread_cond_signal(&crew->done);
    }
    return NULL;
}

void hp_crew_run(struct hp_crew *crew, size_t workers, size_t items)
{
    for (pthread_t helper;
         crew->helpers.count + 1 < workers && !pthread_create(&helper, NULL, help, crew);)
        HP_PUSH(crew->helpers, helper);
    HP_LOCK(&crew->lock);
    crew->next_item = 0;
    crew->items = items;
    crew->free_seats = workers - 1;
    if (crew->free_seats)
        pthread_cond_signal(&crew->wanted);
    work(crew, 0);
    while (crew->busy_helpers)
        pthread_cond_wait(&crew->done, &crew->lock);
}

void hp_crew_destroy(struct hp_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    pthread_cond_broadcast(&crew->wanted);
    pthread_mutex_unlock(&crew->lock);
    HP_EACH (helper, crew->helpers)
        pthread_join(*helper, NULL);
    free(crew->helpers.items);
    free(crew);
}
