#include "mcp/jobs.h"

#include <pthread.h>
#include <strings.h>

#include "base/clock.h"
#include "mcp/answer.h"
#include "mcp/limits.h"
#include "mcp/schema.h"
#include "mcp/tools/tools.h"
#include "mcp/worker_link.h"

enum wish {
    GO_ON,
    STOP,
    CANCEL,
};

struct hp_job {
    struct hp_jobs *jobs;
    const struct hp_tool *tool;
    cJSON *order; // for the worker
    char run_id[HP_RUN_ID_SIZE];

    // Guarded by the lock of `jobs`.
    int holders;
    enum wish wish;
    bool started;
    char *progress;
    pid_t target;
    struct hp_tail tails[2]; // so far
    cJSON *answer;           // set when it has finished
};

struct hp_jobs {
    const char *worker_program;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    HP_VEC(struct hp_job *) all; // oldest first
    bool closed;
};

static bool measures(const struct hp_job *job)
{
    return job->tool->effects & HP_EFFECT_MEASURES;
}

static void destroy_job(struct hp_job *job)
{
    cJSON_Delete(job->order);
    cJSON_Delete(job->answer);
    free(job->progress);
    free(job);
}

// Drops the finished jobs that nobody holds, except the last few that may yet be asked for.
static void forget_old(struct hp_jobs *jobs)
{
    for (size_t i = jobs->all.count, kept = 0; i-- > 0;) {
        struct hp_job **job = &jobs->all.items[i];
        if (!(*job)->answer || (*job)->holders ||
            (hp_mcp_may_outlast_call((*job)->tool) && kept++ < HP_MCP_KEPT_ANSWERS))
            continue;
        destroy_job(*job);
        memmove(job, job + 1, (--jobs->all.count - i) * sizeof(*job));
    }
}

static int turns_ahead(const struct hp_job *job)
{
    if (hp_json_bool(hp_json_get(job->order, "arguments"), hp_tool_param_beside.name))
        return 0;
    int ahead = 0;
    for (struct hp_job **other = job->jobs->all.items; *other != job; other++)
        ahead += measures(job) && measures(*other) && !(*other)->answer;
    return ahead;
}

// Returns false if it was called off first.
static bool wait_for_turn(struct hp_job *job)
{
    HP_LOCK(&job->jobs->lock);
    while (job->wish == GO_ON && turns_ahead(job))
        pthread_cond_wait(&job->jobs->changed, &job->jobs->lock);
    return job->started = job->wish == GO_ON;
}

// Returns the latest wish.
static enum wish exchange_news(struct hp_job *job, struct hp_worker_link *link)
{
    HP_LOCK(&job->jobs->lock);
    if (link->progress) {
        free(job->progress);
        job->progress = HP_MOVE(link->progress);
    }
    job->target = link->target;
    memcpy(job->tails, link->tails, sizeof(job->tails));
    return job->wish;
}

static struct hp_error *explain_cancellation(struct hp_job *job)
{
    HP_LOCK(&job->jobs->lock);
    if (job->jobs->closed)
        return hp_error_hint(hp_error_create(HP_ERROR_FAILED, "the server is shutting down"),
                             "keep the connection open until the result has come");
    return hp_error_hint(
        hp_error_create(HP_ERROR_FAILED, "the run was %s, and nothing was stored",
                        job->started ? "cancelled" : "called off before it started"),
        "call %s again to measure", job->tool->name);
}

static struct hp_error *follow_worker(struct hp_job *job, struct hp_worker_link *link)
{
    if (!wait_for_turn(job))
        return explain_cancellation(job);
    HP_TRY(hp_worker_link_start(job->jobs->worker_program, job->order, link));
    enum wish told = GO_ON;
    while (hp_worker_link_poll(link)) {
        enum wish wish = exchange_news(job, link);
        if (wish != told)
            (wish == STOP ? hp_worker_link_stop : hp_worker_link_cancel)(link);
        told = wish;
    }
    HP_AUTO(hp_error) struct hp_error *error = hp_worker_link_finish(link);
    return error && told == CANCEL ? explain_cancellation(job) : HP_MOVE(error);
}

static cJSON *find_answer(struct hp_job *job)
{
    HP_SCOPED(hp_worker_link_deinit)
    struct hp_worker_link link = {.lines.fd = -1, .output_fds = {-1, -1}};
    HP_AUTO(hp_error) struct hp_error *error = follow_worker(job, &link);
    cJSON *answer = error ? hp_mcp_failure(job->tool, hp_json_get(job->order, "arguments"), error)
                          : HP_MOVE(link.answer);
    if (error || measures(job)) {
        hp_tail_add_to(&link.tails[0], "stdout", answer);
        hp_tail_add_to(&link.tails[1], "stderr", answer);
    }
    return answer;
}

static void *run_job(void *argument)
{
    struct hp_job *job = argument;
    cJSON *answer = find_answer(job);
    struct hp_jobs *jobs = job->jobs;
    HP_LOCK(&jobs->lock);
    job->answer = answer;
    forget_old(jobs);
    pthread_cond_broadcast(&jobs->changed);
    return NULL;
}

struct hp_jobs *hp_jobs_create(const char *worker_program)
{
    struct hp_jobs *jobs = HP_NEW(struct hp_jobs);
    jobs->worker_program = worker_program;

    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->changed, NULL);
    return jobs;
}

void hp_jobs_shut_down(struct hp_jobs *jobs, bool all)
{
    HP_LOCK(&jobs->lock);
    jobs->closed = true;
    for (;; pthread_cond_wait(&jobs->changed, &jobs->lock)) {
        bool waiting = false;
        HP_EACH (job, jobs->all) {
            if ((*job)->answer || (!all && !hp_mcp_may_outlast_call((*job)->tool)))
                continue;
            (*job)->wish = CANCEL;
            waiting = true;
        }
        if (!waiting)
            return;
        pthread_cond_broadcast(&jobs->changed);
    }
}

void hp_jobs_destroy(struct hp_jobs *jobs)
{
    hp_jobs_shut_down(jobs, true);
    HP_EACH (job, jobs->all)
        destroy_job(*job);
    free(jobs->all.items);
    free(jobs);
}

struct hp_error *hp_jobs_submit(struct hp_jobs *jobs, const struct hp_tool *tool, const cJSON *args,
                                struct hp_job **out)
{
    HP_LOCK(&jobs->lock);
    int unfinished = 0;
    HP_EACH (other, jobs->all)
        unfinished += !(*other)->answer;
    if (unfinished >= HP_MCP_MAX_UNFINISHED_JOBS)
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED, "%d calls are already queued or running", unfinished),
            "wait for some with wait_for_run, or end them with stop_run");

    struct hp_job *job = HP_NEW(struct hp_job);
    *job = (struct hp_job){.jobs = jobs,
                           .tool = tool,
                           .order = hp_json_object(),
                           .holders = 1,
                           .wish = jobs->closed ? CANCEL : GO_ON};
    hp_run_new_id(job->run_id);
    hp_json_add_string(job->order, "tool", tool->name);
    hp_json_add(job->order, "arguments", cJSON_Duplicate(args, true));
    hp_json_add_string(job->order, "run_id", job->run_id);

    pthread_t thread;
    int errnum = pthread_create(&thread, NULL, run_job, job);
    if (errnum) {
        destroy_job(job);
        return hp_error_from_errno(errnum, "cannot start a thread");
    }
    pthread_detach(thread);
    HP_PUSH(jobs->all, job);
    *out = job;
    return NULL;
}

static bool has_prefix(const struct hp_job *job, const char *prefix)
{
    return *prefix && strncasecmp(job->run_id, prefix, strlen(prefix)) == 0;
}

struct hp_error *hp_jobs_find(struct hp_jobs *jobs, const char *run_id, struct hp_job **out)
{
    HP_AUTO_FREE char *copy = hp_strdup(run_id);
    const char *prefix = hp_trim(copy);
    HP_LOCK(&jobs->lock);
    struct hp_job *found = NULL;
    HP_EACH (job, jobs->all) {
        if (!has_prefix(*job, prefix))
            continue;
        if (found)
            return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "several ids start '%s'", prefix),
                                 "give the whole id");
        found = *job;
    }
    if (!found)
        return hp_error_hint(
            hp_error_create(HP_ERROR_FAILED, "this server has no recent collection '%s'", prefix),
            "if it has ended, read it with get_hotspots or get_funnel; list_profiling_runs shows "
            "what is stored");
    found->holders++;
    *out = found;
    return NULL;
}

void hp_job_release(struct hp_job *job)
{
    HP_LOCK(&job->jobs->lock);
    job->holders--;
    forget_old(job->jobs);
}

bool hp_job_wait(struct hp_job *job, double seconds)
{
    int64_t until_ns = hp_now_ns() + (int64_t)(seconds * 1e9);
    struct timespec until = {until_ns / HP_NS_PER_SECOND, until_ns % HP_NS_PER_SECOND};
    HP_LOCK(&job->jobs->lock);
    if (!job->answer)
        pthread_cond_clockwait(&job->jobs->changed, &job->jobs->lock, CLOCK_MONOTONIC, &until);
    return job->answer;
}

static void make_wish(struct hp_job *job, enum wish wish)
{
    HP_LOCK(&job->jobs->lock);
    job->wish = HP_MAX(job->wish, wish);
    pthread_cond_broadcast(&job->jobs->changed);
}

void hp_job_stop(struct hp_job *job)
{
    make_wish(job, measures(job) ? STOP : CANCEL);
}

void hp_job_cancel(struct hp_job *job)
{
    make_wish(job, CANCEL);
}

static char *describe_progress(const struct hp_job *job)
{
    int ahead = turns_ahead(job);
    if (ahead)
        return hp_format("behind %d other collection%s", ahead, ahead == 1 ? "" : "s");
    return hp_strdup(job->progress ? job->progress : "starting");
}

char *hp_job_progress(struct hp_job *job)
{
    HP_LOCK(&job->jobs->lock);
    return describe_progress(job);
}
static struct hp_pending pending_of(const struct hp_job *job, const char *progress)
{
    return (struct hp_pending){job->run_id, progress, job->tool, turns_ahead(job), job->target};
}

static cJSON *answer_so_far(const struct hp_job *job)
{
    HP_AUTO_FREE char *progress = describe_progress(job);
    struct hp_pending pending = pending_of(job, progress);
    cJSON *answer = hp_mcp_pending(&pending);
    hp_tail_add_to(&job->tails[0], "stdout", answer);
    hp_tail_add_to(&job->tails[1], "stderr", answer);
    return answer;
}

cJSON *hp_job_answer(struct hp_job *job)
{
    HP_LOCK(&job->jobs->lock);
    return job->answer ? hp_allocated(cJSON_Duplicate(job->answer, true)) : answer_so_far(job);
}

static bool is_unfinished_collection(const struct hp_job *job)
{
    return !job->answer && hp_mcp_may_outlast_call(job->tool);
}

cJSON *hp_jobs_ask_about(struct hp_jobs *jobs, const char *run_id)
{
    HP_AUTO_FREE char *copy = hp_strdup(run_id);
    HP_LOCK(&jobs->lock);
    HP_EACH (job, jobs->all)
        if (is_unfinished_collection(*job) && has_prefix(*job, hp_trim(copy)))
            return answer_so_far(*job);
    return NULL;
}

void hp_jobs_list(struct hp_jobs *jobs, cJSON *answer)
{
    HP_LOCK(&jobs->lock);
    HP_EACH (job, jobs->all) {
        if (!is_unfinished_collection(*job))
            continue;
        HP_AUTO_FREE char *progress = describe_progress(*job);
        struct hp_pending pending = pending_of(*job, progress);
        hp_mcp_list_pending(&pending, answer);
    }
}
