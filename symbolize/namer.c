#include "symbolize/namer.h"

#include <pthread.h>

#include "base/clock.h"
#include "symbolize/demangle.h"

enum {
    THREADS = 2,
    // A source that is retired stays open for this many times what it took to load, so that a
    // program that is run again and again is not read again and again.
    LINGER_FACTOR = 10,
    LONGEST_LINGER_MS = 2000,
    TIMED_AT_ONCE = 16,
    // To wake a thread costs more than a few names, so requests gather up to one of these limits.
    MOST_GATHERED = 256,
    LONGEST_GATHERING_MS = 250
};

struct request {
    uint64_t address;
    uint32_t location;
    uint32_t first_frame, frame_count;
};

typedef HP_VEC(struct request) requests;

struct hp_naming_job {
    uint32_t module;
    requests fresh; // the requesting thread's
    // These are under the lock.
    struct hp_name_source *source; // NULL once it is closed
    requests waiting;
    bool claimed;
    bool may_work_ahead;
    int64_t retired_ns; // 0 while more requests may come
    int64_t longest_answer_ns;

    requests done; // the claimer's, as `names` is
    struct hp_names names;
};

typedef HP_VEC(struct hp_naming_job *) job_list;

struct hp_namer {
    pthread_mutex_t lock;
    pthread_cond_t work, progress;
    job_list jobs, open; // all, and those that have a source; both change under the lock
    // These four are the requesting thread's.
    job_list with_fresh;
    size_t fresh_count;
    int64_t flushed_ns;
    bool is_urgent; // a file is waiting to be opened or closed
    bool is_live, closing;
    bool hurried; // retired sources are not to linger
    pthread_t threads[THREADS];
    size_t thread_count;
};

struct hp_namer *hp_namer_create(bool is_live)
{
    struct hp_namer *namer = HP_NEW(struct hp_namer);
    *namer = (struct hp_namer){.lock = PTHREAD_MUTEX_INITIALIZER,
                               .work = PTHREAD_COND_INITIALIZER,
                               .progress = PTHREAD_COND_INITIALIZER,
                               .is_live = is_live};
    return namer;
}

struct hp_naming_job *hp_namer_add_module(struct hp_namer *namer, uint32_t module,
                                          struct hp_name_source *source)
{
    struct hp_naming_job *job = HP_NEW(struct hp_naming_job);
    *job = (struct hp_naming_job){.module = module, .source = source};
    pthread_mutex_lock(&namer->lock);
    HP_PUSH(namer->jobs, job);
    HP_PUSH(namer->open, job);
    pthread_mutex_unlock(&namer->lock);
    namer->is_urgent = true;
    return job;
}

void hp_namer_request(struct hp_namer *namer, struct hp_naming_job *job, uint32_t location,
                      uint64_t address)
{
    if (!job->fresh.count)
        HP_PUSH(namer->with_fresh, job);
    HP_PUSH(job->fresh, {.address = address, .location = location});
    namer->fresh_count++;
}

// Called with the lock.
static void hand_over(struct hp_naming_job *job)
{
    HP_EACH (request, job->fresh)
        HP_PUSH(job->waiting, *request);
    job->fresh.count = 0;
}

void hp_namer_retire(struct hp_namer *namer, struct hp_naming_job *job)
{
    HP_LOCK(&namer->lock);
    hand_over(job);
    job->retired_ns = hp_now_ns();
    namer->is_urgent = true;
}

void hp_namer_revive(struct hp_namer *namer, struct hp_naming_job *job,
                     struct hp_name_source *source)
{
    HP_LOCK(&namer->lock);
    job->retired_ns = 0;
    namer->is_urgent = true;
    if (job->source) {
        source->destroy(source);
    } else {
        job->source = source;
        HP_PUSH(namer->open, job);
    }
}

// A job with requests, or one whose source is due to be closed, or else one that may work ahead.
// `*due_ns` says when the next source is due.
static struct hp_naming_job *unclaimed_work(const struct hp_namer *namer, int64_t *due_ns)
{
    int64_t now_ns = hp_now_ns();
    *due_ns = now_ns + 3600 * HP_NS_PER_SECOND;
    struct hp_naming_job *idle_work = NULL;
    HP_EACH (entry, namer->open) {
        struct hp_naming_job *job = *entry;
        if (job->claimed)
            continue;
        if (job->waiting.count)
            return job;
        if (job->may_work_ahead && !namer->closing && (job->retired_ns || !namer->hurried))
            idle_work = job;
        if (job->may_work_ahead || !job->retired_ns || namer->closing)
            continue;
        int64_t close_ns = job->retired_ns + HP_MIN(LINGER_FACTOR * job->longest_answer_ns,
                                                    LONGEST_LINGER_MS * HP_NS_PER_MS);
        if (namer->hurried || close_ns <= now_ns)
            return job;
        *due_ns = HP_MIN(*due_ns, close_ns);
    }
    return idle_work;
}

// Returns how long the slowest few answers took, which are those that loaded the source.
static int64_t answer(struct hp_naming_job *job, struct hp_name_source *source,
                      const requests *batch)
{
    int64_t longest_ns = 0, before_ns = hp_now_ns();
    HP_EACH (request, *batch) {
        request->first_frame = job->names.frames.count;
        source->name(source, request->address, &job->names);
        request->frame_count = job->names.frames.count - request->first_frame;
        HP_PUSH(job->done, *request);
        if ((batch->items + batch->count - 1 - request) % TIMED_AT_ONCE)
            continue;
        int64_t now_ns = hp_now_ns();
        longest_ns = HP_MAX(longest_ns, now_ns - before_ns);
        before_ns = now_ns;
    }
    return longest_ns;
}

// Called with the lock, which it gives up meanwhile.
static void serve(struct hp_namer *namer, struct hp_naming_job *job)
{
    HP_AUTO_VEC requests batch = job->waiting;
    bool closes = !batch.count && !job->may_work_ahead;
    struct hp_name_source *source = closes ? HP_MOVE(job->source) : job->source;
    if (closes)
        HP_KEEP(entry, namer->open, *entry != job);
    job->waiting = (requests){0};
    job->claimed = true;
    pthread_mutex_unlock(&namer->lock);
    int64_t longest_ns = answer(job, source, &batch);
    bool may_work_ahead =
        !closes && namer->is_live && source->work_ahead && source->work_ahead(source);
    if (closes)
        source->destroy(source);
    pthread_mutex_lock(&namer->lock);
    job->may_work_ahead = may_work_ahead;
    job->longest_answer_ns = HP_MAX(job->longest_answer_ns, longest_ns);
    job->claimed = false;
    pthread_cond_broadcast(&namer->progress);
}

static void *work(void *argument)
{
    struct hp_namer *namer = argument;
    HP_LOCK(&namer->lock);
    int64_t due_ns;
    for (struct hp_naming_job *job; (job = unclaimed_work(namer, &due_ns)) || !namer->closing;) {
        if (job)
            serve(namer, job);
        else
            pthread_cond_clockwait(
                &namer->work, &namer->lock, CLOCK_MONOTONIC,
                &(struct timespec){due_ns / HP_NS_PER_SECOND, due_ns % HP_NS_PER_SECOND});
    }
    return NULL;
}

static bool is_serving_retired(const struct hp_namer *namer)
{
    HP_EACH (job, namer->jobs)
        if ((*job)->claimed && (*job)->retired_ns)
            return true;
    return false;
}

void hp_namer_close_retired(struct hp_namer *namer)
{
    HP_LOCK(&namer->lock);
    namer->hurried = true;
    int64_t due_ns;
    for (struct hp_naming_job *job;
         (job = unclaimed_work(namer, &due_ns)) || is_serving_retired(namer);) {
        if (job)
            serve(namer, job);
        else
            pthread_cond_wait(&namer->progress, &namer->lock);
    }
    namer->hurried = false;
}

void hp_namer_flush(struct hp_namer *namer)
{
    if (!namer->is_urgent && namer->fresh_count < MOST_GATHERED &&
        (!namer->fresh_count ||
         hp_now_ns() - namer->flushed_ns < LONGEST_GATHERING_MS * HP_NS_PER_MS))
        return;
    namer->is_urgent = false;
    namer->fresh_count = 0;
    namer->flushed_ns = hp_now_ns();
    pthread_mutex_lock(&namer->lock);
    HP_EACH (job, namer->with_fresh)
        hand_over(*job);
    namer->with_fresh.count = 0;
    pthread_mutex_unlock(&namer->lock);
    pthread_cond_broadcast(&namer->work);
    // If no thread can be had, hp_namer_finish() does the work.
    while (namer->thread_count < THREADS &&
           pthread_create(&namer->threads[namer->thread_count], NULL, work, namer) == 0)
        pthread_setname_np(namer->threads[namer->thread_count++], "hotprof-names");
}

static void close_and_join(struct hp_namer *namer)
{
    pthread_mutex_lock(&namer->lock);
    namer->closing = true;
    pthread_mutex_unlock(&namer->lock);
    pthread_cond_broadcast(&namer->work);
    work(namer);
    while (namer->thread_count)
        pthread_join(namer->threads[--namer->thread_count], NULL);
}

static void copy_to_profile(const struct hp_naming_job *job, struct hp_profile *profile)
{
    const struct hp_names *names = &job->names;
    struct hp_module *module = &profile->modules.items[job->module];
    uint32_t traits = module->evidence.traits;
    module->gap = names->gap;
    module->evidence = names->evidence;
    module->evidence.traits |= traits;
    module->evidence.debug_path = hp_intern(&profile->strings, names->evidence.debug_path);
    HP_AUTO_FREE uint32_t *functions = hp_alloc(names->functions.count, sizeof(*functions));
    for (size_t i = 0; i < names->functions.count; i++) {
        struct hp_function function = names->functions.items[i];
        function.module = job->module;
        functions[i] = hp_profile_add_function(profile, function);
    }
    uint32_t base = profile->frames.count;
    HP_EACH (frame, names->frames)
        HP_PUSH(profile->frames, {hp_intern(&profile->strings, frame->file), frame->line,
                                  functions[frame->function]});
    HP_EACH (request, job->done) {
        profile->locations.items[request->location].first_frame = base + request->first_frame;
        profile->locations.items[request->location].frame_count = request->frame_count;
    }
}

void hp_namer_finish(struct hp_namer *namer, struct hp_profile *profile)
{
    namer->is_urgent |= namer->fresh_count > 0;
    hp_namer_flush(namer);
    close_and_join(namer);
    HP_EACH (job, namer->jobs)
        copy_to_profile(*job, profile);
}

const struct hp_function *hp_namer_callee(struct hp_naming_job *job, uint64_t address)
{
    uint64_t known = job ? hp_map_get(&job->names.callee_at, address, 0) : 0;
    if (!known)
        return NULL;
    struct hp_callee *callee = &job->names.callees.items[known - 1];
    if (callee->is_symbol) {
        struct hp_demangled demangled = hp_demangle(&job->names.strings, callee->function.name);
        callee->function.name = demangled.name;
        callee->function.signature = demangled.signature;
        callee->is_symbol = false;
    }
    return &callee->function;
}

void hp_namer_destroy(struct hp_namer *namer)
{
    if (!namer)
        return;
    close_and_join(namer);
    HP_EACH (entry, namer->jobs) {
        struct hp_naming_job *job = *entry;
        if (job->source)
            job->source->destroy(job->source);
        free(job->fresh.items);
        free(job->waiting.items);
        free(job->done.items);
        hp_names_deinit(&job->names);
        free(job);
    }
    free(namer->jobs.items);
    free(namer->open.items);
    free(namer->with_fresh.items);
    free(namer);
}
