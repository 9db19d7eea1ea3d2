#include "symbolize/namer.h"

#include <pthread.h>

enum {
    THREADS = 2
};

struct request {
    uint64_t address;
    uint32_t location;
    uint32_t first_frame, frame_count;
};

typedef HP_VEC(struct request) requests;

struct hp_naming_job {
    uint32_t module;
    struct hp_name_source *source;
    requests fresh;   // the requesting thread's
    requests waiting; // under the lock, as `claimed` is
    bool claimed;
    requests done; // the claimer's, as `names` is
    struct hp_names names;
};

struct hp_namer {
    pthread_mutex_t lock;
    pthread_cond_t work;
    HP_VEC(struct hp_naming_job *) jobs; // grows under the lock
    bool has_fresh, closing;
    pthread_t threads[THREADS];
    size_t thread_count;
};

struct hp_namer *hp_namer_create(void)
{
    struct hp_namer *namer = HP_NEW(struct hp_namer);
    *namer = (struct hp_namer){.lock = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER};
    return namer;
}

struct hp_naming_job *hp_namer_add_module(struct hp_namer *namer, uint32_t module,
                                          struct hp_name_source *source)
{
    struct hp_naming_job *job = HP_NEW(struct hp_naming_job);
    *job = (struct hp_naming_job){.module = module, .source = source};
    pthread_mutex_lock(&namer->lock);
    HP_PUSH(namer->jobs, job);
    pthread_mutex_unlock(&namer->lock);
    return job;
}

void hp_namer_request(struct hp_namer *namer, struct hp_naming_job *job, uint32_t location,
                      uint64_t address)
{
    HP_PUSH(job->fresh, {.address = address, .location = location});
    namer->has_fresh = true;
}

static struct hp_naming_job *unclaimed_work(const struct hp_namer *namer)
{
    HP_EACH (job, namer->jobs)
        if ((*job)->waiting.count && !(*job)->claimed)
            return *job;
    return NULL;
}

static void answer(struct hp_naming_job *job, const requests *batch)
{
    HP_EACH (request, *batch) {
        request->first_frame = job->names.frames.count;
        job->source->name(job->source, request->address, &job->names);
        request->frame_count = job->names.frames.count - request->first_frame;
        HP_PUSH(job->done, *request);
    }
}

static void *work(void *argument)
{
    struct hp_namer *namer = argument;
    pthread_mutex_lock(&namer->lock);
    for (struct hp_naming_job *job; (job = unclaimed_work(namer)) || !namer->closing;) {
        if (!job) {
            pthread_cond_wait(&namer->work, &namer->lock);
            continue;
        }
        HP_AUTO_VEC requests batch = job->waiting;
        job->waiting = (requests){0};
        job->claimed = true;
        pthread_mutex_unlock(&namer->lock);
        answer(job, &batch);
        pthread_mutex_lock(&namer->lock);
        job->claimed = false;
    }
    pthread_mutex_unlock(&namer->lock);
    return NULL;
}

void hp_namer_flush(struct hp_namer *namer)
{
    if (!namer->has_fresh)
        return;
    namer->has_fresh = false;
    pthread_mutex_lock(&namer->lock);
    HP_EACH (job, namer->jobs) {
        HP_EACH (request, (*job)->fresh)
            HP_PUSH((*job)->waiting, *request);
        (*job)->fresh.count = 0;
    }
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
    profile->modules.items[job->module].gap = names->gap;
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
    hp_namer_flush(namer);
    close_and_join(namer);
    HP_EACH (job, namer->jobs)
        copy_to_profile(*job, profile);
}

void hp_namer_destroy(struct hp_namer *namer)
{
    if (!namer)
        return;
    close_and_join(namer);
    HP_EACH (entry, namer->jobs) {
        struct hp_naming_job *job = *entry;
        job->source->destroy(job->source);
        free(job->fresh.items);
        free(job->waiting.items);
        free(job->done.items);
        free(job->names.functions.items);
        free(job->names.frames.items);
        hp_string_table_deinit(&job->names.strings);
        free(job);
    }
    free(namer->jobs.items);
    free(namer);
}
