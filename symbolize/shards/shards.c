#include "symbolize/shards/shards.h"

#include <sched.h>
#include <string.h>

#include "base/affinity.h"
#include "base/clock.h"
#include "symbolize/sites.h"

enum {
    MOST_THREADS = 7, // beside the caller's, which would not keep up with more
    CHUNKS = 16,
    CHANGE_SLOTS = 256,
    MOST_PASSED_OVER = 8,
    PREFETCHED_EVENTS = 8,
    PREFETCHED_LOCATIONS = 32,
    // Another thread is started once the caller has walked, or waited, for this long and this share
    // of its time.
    JUDGED_WALKING_NS = 500000,
    TOLERATED_WALKING_PCT = 10,
};

struct chunk {
    struct hp_walk_job jobs[HP_MOST_WALKS];
    size_t positions[HP_MOST_WALKS]; // among the expected events
    size_t count;
    _Atomic bool is_walked;
};

struct hp_shards {
    struct hp_tasks *tasks;
    struct hp_layouts layouts;
    struct hp_walker *walker; // the caller's
    struct hp_walk_job late;  // of a stack that was not walked ahead

    struct hp_event *const *events;
    size_t event_count;
    size_t position, planned; // of the event at hand, and of the first that has not been looked at
    size_t changed_at[CHANGE_SLOTS]; // by pid: after the last event that changes its mappings
    size_t awaited;                  // planning goes on at this position
    size_t next_chunk, next_job;     // to be taken
    int64_t walking_ns, judged_ns;
    pthread_t threads[MOST_THREADS];
    size_t thread_count;

    struct chunk chunks[CHUNKS]; // a ring
    pthread_mutex_t lock;
    pthread_cond_t work, progress;
    size_t offered, claimed;                 // chunks so far; these change under the lock
    void (*errand)(void *), *errand_context; // the first is NULL once it is claimed
    bool is_errand_open;
    int caller_cpu;
    bool closing;
};

struct hp_shards *hp_shards_create(struct hp_tasks *tasks)
{
    struct hp_shards *shards = HP_NEW(struct hp_shards);
    shards->tasks = tasks;
    shards->walker = hp_walker_create();
    shards->judged_ns = hp_now_ns();
    pthread_mutex_init(&shards->lock, NULL);
    pthread_cond_init(&shards->work, NULL);
    pthread_cond_init(&shards->progress, NULL);
    return shards;
}

// A precise sample's stack may not fit its instruction.
static bool may_be_usual(const struct hp_event *event)
{
    const uint32_t needed = 1 << HP_RIP | 1 << HP_RSP;
    const struct hp_sample_event *sample = &event->sample;
    return (event->type == HP_EVENT_SAMPLE || event->type == HP_EVENT_WAIT) && sample->stack_size &&
           (sample->user.known & needed) == needed && !sample->is_precise && !sample->is_32_bit &&
           !sample->in_guest && (sample->in_kernel || sample->ip == sample->user.value[HP_RIP]);
}

// Called with the lock, which it gives up meanwhile.
static void walk_next_chunk(struct hp_shards *shards, struct hp_walker *walker)
{
    struct chunk *chunk = &shards->chunks[shards->claimed++ % CHUNKS];
    cpu_set_t callers = {0};
    CPU_SET(shards->caller_cpu, &callers);
    pthread_mutex_unlock(&shards->lock);
    if (walker != shards->walker)
        hp_step_aside(&callers);
    hp_walker_walk(walker, chunk->jobs, chunk->count);
    pthread_mutex_lock(&shards->lock);
    chunk->is_walked = true;
    pthread_cond_signal(&shards->progress);
}

// Called with the lock, which it gives up meanwhile.
static void run_errand(struct hp_shards *shards)
{
    void (*errand)(void *) = shards->errand;
    shards->errand = NULL;
    pthread_mutex_unlock(&shards->lock);
    errand(shards->errand_context);
    pthread_mutex_lock(&shards->lock);
    shards->is_errand_open = false;
    pthread_cond_signal(&shards->progress);
}

static void *work(void *argument)
{
    struct hp_shards *shards = argument;
    HP_AUTO(hp_walker) struct hp_walker *walker = hp_walker_create();
    HP_LOCK(&shards->lock);
    while (!shards->closing) {
        if (shards->claimed < shards->offered)
            walk_next_chunk(shards, walker);
        else if (shards->errand)
            run_errand(shards);
        else
            pthread_cond_wait(&shards->work, &shards->lock);
    }
    return NULL;
}

static void start_thread_if_busy(struct hp_shards *shards)
{
    if (shards->walking_ns < JUDGED_WALKING_NS)
        return;
    int64_t now_ns = hp_now_ns();
    bool is_busy = shards->walking_ns * 100 > (now_ns - shards->judged_ns) * TOLERATED_WALKING_PCT;
    shards->judged_ns = now_ns;
    shards->walking_ns = 0;
    cpu_set_t cpus; // too small on the largest machines, which have enough
    size_t most = sched_getaffinity(0, sizeof(cpus), &cpus)
                      ? MOST_THREADS
                      : HP_MIN(MOST_THREADS, CPU_COUNT(&cpus) - 1);
    if (is_busy && shards->thread_count < most &&
        pthread_create(&shards->threads[shards->thread_count], NULL, work, shards) == 0)
        pthread_setname_np(shards->threads[shards->thread_count++], "hotprof-shard");
}

// While another thread has it, walks later ones.
static void await_chunk(struct hp_shards *shards, const struct chunk *chunk)
{
    if (chunk->is_walked)
        return;
    int64_t began_ns = hp_now_ns();
    HP_LOCK(&shards->lock);
    while (!chunk->is_walked) {
        if (shards->claimed < shards->offered)
            walk_next_chunk(shards, shards->walker);
        else
            pthread_cond_wait(&shards->progress, &shards->lock);
    }
    shards->walking_ns += hp_now_ns() - began_ns;
}

static void await_all(struct hp_shards *shards)
{
    for (size_t i = shards->next_chunk; i < shards->offered; i++)
        await_chunk(shards, &shards->chunks[i % CHUNKS]);
}

void hp_shards_begin_errand(struct hp_shards *shards, void (*errand)(void *), void *context)
{
    HP_LOCK(&shards->lock);
    shards->errand = errand;
    shards->errand_context = context;
    shards->is_errand_open = true;
    if (shards->thread_count) {
        pthread_cond_signal(&shards->work);
    } else {
        int64_t began_ns = hp_now_ns();
        run_errand(shards);
        shards->walking_ns += hp_now_ns() - began_ns;
    }
}

void hp_shards_await_errand(struct hp_shards *shards)
{
    HP_LOCK(&shards->lock);
    if (shards->errand)
        run_errand(shards);
    while (shards->is_errand_open)
        pthread_cond_wait(&shards->progress, &shards->lock);
}

void hp_shards_let_go(struct hp_shards *shards)
{
    hp_shards_await_errand(shards);
    await_all(shards);
    hp_layouts_replace_all(&shards->layouts);
}

void hp_shards_expect(struct hp_shards *shards, struct hp_event *const *events, size_t count)
{
    await_all(shards);
    hp_layouts_free_replaced(&shards->layouts);
    shards->events = events;
    shards->event_count = count;
    shards->next_chunk = shards->offered;
    shards->position = shards->planned = shards->awaited = shards->next_job = 0;
    memset(shards->changed_at, 0, sizeof(shards->changed_at));
}

static bool changes_mappings(const struct hp_event *event)
{
    return (event->type == HP_EVENT_MAP && event->map.executable) ||
           (event->type == HP_EVENT_NAME && event->name.is_exec) ||
           (event->type == HP_EVENT_FORK && event->pid != event->parent.pid);
}

// A sample that follows a change of its process must wait for that. A few such are passed over, and
// at more it returns false.
static bool plan_chunk(struct hp_shards *shards, struct chunk *chunk, size_t *passed_over)
{
    chunk->count = 0;
    chunk->is_walked = false;
    for (; chunk->count < HP_MOST_WALKS; shards->planned++) {
        if (shards->planned == shards->event_count)
            return false;
        if (shards->planned + PREFETCHED_EVENTS < shards->event_count) {
            const struct hp_event *later = shards->events[shards->planned + PREFETCHED_EVENTS];
            hp_prefetch(later);
            hp_prefetch(&later->sample.user.known);
        }
        const struct hp_event *event = shards->events[shards->planned];
        size_t *changed_at = &shards->changed_at[event->pid % CHANGE_SLOTS];
        if (changes_mappings(event))
            *changed_at = shards->planned + 1;
        if (!may_be_usual(event))
            continue;
        struct hp_process *process = hp_tasks_find(shards->tasks, event->pid);
        bool must_wait = *changed_at > shards->position;
        if (must_wait && ++*passed_over > MOST_PASSED_OVER) {
            shards->awaited = *changed_at;
            return false;
        }
        if (!process || must_wait)
            continue;
        struct hp_walk_job *job = &chunk->jobs[chunk->count];
        job->sample = &event->sample;
        job->layout = hp_layout_of(&shards->layouts, shards->tasks, process);
        chunk->positions[chunk->count++] = shards->planned;
    }
    return true;
}

// Waking threads is dear, so it is done for half of the ring at once.
static void offer_chunks(struct hp_shards *shards)
{
    size_t end = shards->offered, passed_over = 0, most = shards->thread_count ? CHUNKS : 1;
    if (end - shards->next_chunk > most / 2 || shards->position < shards->awaited)
        return;
    shards->planned = HP_MAX(shards->planned, shards->position);
    for (bool has_more = true; has_more && end < shards->next_chunk + most;) {
        has_more = plan_chunk(shards, &shards->chunks[end % CHUNKS], &passed_over);
        end += shards->chunks[end % CHUNKS].count > 0;
    }
    start_thread_if_busy(shards);
    HP_LOCK(&shards->lock);
    shards->offered = end;
    shards->caller_cpu = sched_getcpu();
    if (end - shards->next_chunk > 1)
        pthread_cond_broadcast(&shards->work);
}

// The job of the event at hand, or NULL. It is in the next chunk.
static const struct hp_walk_job *find_job(struct hp_shards *shards)
{
    for (;; shards->next_chunk++, shards->next_job = 0) {
        if (!shards->next_job)
            offer_chunks(shards);
        if (shards->next_chunk == shards->offered)
            return NULL;
        const struct chunk *chunk = &shards->chunks[shards->next_chunk % CHUNKS];
        await_chunk(shards, chunk);
        for (; shards->next_job < chunk->count; shards->next_job++) {
            size_t position = chunk->positions[shards->next_job];
            if (position >= shards->position)
                return position == shards->position ? &chunk->jobs[shards->next_job] : NULL;
        }
    }
}

// Those of the outer frames are in the CPU's caches, or not needed.
static void prefetch_locations(const struct hp_sites *sites, const struct hp_walk_job *job)
{
    for (size_t i = 0; i < HP_MIN(job->keys.count, PREFETCHED_LOCATIONS); i++)
        hp_sites_prefetch(sites, hp_key_module(job->keys.items[i]),
                          hp_key_address(job->keys.items[i]));
}

static const struct hp_walk_job *walk_late(struct hp_shards *shards, const struct hp_event *event,
                                           struct hp_process *process)
{
    struct hp_modules *modules = shards->tasks->modules;
    struct hp_walk_job *job = &shards->late;
    job->sample = &event->sample;
    // Short of descriptors, opening one module closes others, which the next walk may lack.
    for (size_t opened = 0; opened <= process->ranges.count; opened++) {
        job->layout = hp_layout_of(&shards->layouts, shards->tasks, process);
        hp_walker_walk(shards->walker, job, 1);
        if (job->outcome != HP_WALK_LACKS_RULES)
            break;
        uint32_t lacking = hp_key_module(job->keys.items[job->keys.count - 1]);
        __attribute__((unused)) const struct hp_code_rules *opened_now =
            hp_module_rules(modules, modules->all.items[lacking]);
        hp_layouts_replace_all(&shards->layouts);
    }
    return job;
}

const struct hp_walk_job *hp_shards_take(struct hp_shards *shards, const struct hp_event *event,
                                         struct hp_process *process)
{
    if (!may_be_usual(event))
        return NULL;
    while (shards->position < shards->event_count && shards->events[shards->position] != event)
        shards->position++;
    const struct hp_walk_job *job = find_job(shards);
    if (job && shards->next_job + 1 < shards->chunks[shards->next_chunk % CHUNKS].count)
        prefetch_locations(shards->tasks->modules->sites, job + 1);
    if (!job || job->layout->id != process->layout_id || job->outcome == HP_WALK_LACKS_RULES)
        job = walk_late(shards, event, process);
    return job->outcome < HP_WALK_DECLINED ? job : NULL;
}

void hp_shards_destroy(struct hp_shards *shards)
{
    pthread_mutex_lock(&shards->lock);
    shards->closing = true;
    pthread_cond_broadcast(&shards->work);
    pthread_mutex_unlock(&shards->lock);
    while (shards->thread_count)
        pthread_join(shards->threads[--shards->thread_count], NULL);
    for (size_t i = 0; i < CHUNKS; i++)
        for (size_t j = 0; j < HP_MOST_WALKS; j++)
            free(shards->chunks[i].jobs[j].keys.items);
    hp_layouts_deinit(&shards->layouts);
    hp_walker_destroy(shards->walker);
    free(shards->late.keys.items);
    free(shards);
}
