#include "measure/bench/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>

#include "base/bench_link.h"
#include "base/json_lines.h"
#include "measure/bench/loop_profile.h"
#include "measure/params.h"

struct job {
    const struct hp_call *call;
    const struct hp_bench_launch *launch;
    struct hp_target_options options;
    struct hp_target *target;
    struct hp_loop_profile *profile;
    struct hp_run *run;
    struct hp_json_lines lines;
    bool greeted, gave_up;
    cJSON *outcome; // the last message
};

static void job_deinit(struct job *job)
{
    hp_loop_profile_destroy(job->profile);
    hp_run_destroy(job->run);
    hp_target_destroy(job->target);
    hp_target_args_deinit(&job->options);
    hp_json_lines_deinit(&job->lines);
    cJSON_Delete(job->outcome);
}

static void read_messages(struct job *job)
{
    HP_AUTO(cJSON) cJSON *progress = NULL;
    for (cJSON *message; (message = hp_json_lines_receive(&job->lines, 0));) {
        job->greeted = true;
        cJSON **kept = hp_json_get(message, "results") || hp_json_get(message, "error")
                           ? &job->outcome
                           : &progress;
        cJSON_Delete(*kept);
        *kept = message;
    }
    if (*hp_json_text(progress, "progress"))
        hp_call_progress(job->call, hp_json_number(progress, "done"),
                         hp_json_number(progress, "total"), "%s",
                         hp_json_text(progress, "progress"));
}

static void tick(void *context, double elapsed_seconds)
{
    struct job *job = context;
    read_messages(job);
    if (job->greeted || elapsed_seconds < job->launch->greeting_seconds)
        return;
    // As if interrupted, so that what the program started is stopped with it.
    job->gave_up = job->target->interrupted = true;
    kill(job->target->pids.items[0], SIGKILL);
}

static void name_fd(const char *variable, int fd)
{
    HP_AUTO_FREE char *number = hp_format("%d", fd);
    if (fd >= 0 && fcntl(fd, F_SETFD, 0) == 0)
        setenv(variable, number, true);
}

// The child inherits the descriptors, and has our standard error for its standard output, which
// is for the result.
static struct hp_error *create_target(struct job *job)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return hp_error_from_errno(errno, "cannot create a socket pair");
    job->lines.fd = ends[0];
    HP_AUTO_FD int theirs = ends[1], output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    name_fd(HP_BENCH_REPORT_FD, theirs);
    name_fd(HP_BENCH_LOOP_LOG_FD, job->profile ? hp_loop_profile_log_fd(job->profile) : -1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct hp_error *error = hp_target_create(&job->options, &job->target);
    dup2(output, STDOUT_FILENO);
    unsetenv(HP_BENCH_REPORT_FD);
    unsetenv(HP_BENCH_LOOP_LOG_FD);
    return error;
}

static struct hp_error *explain_no_results(const struct job *job, int status)
{
    const char *program = job->launch->argv[0], *message = hp_json_string(job->outcome, "error"),
               *hint = hp_json_string(job->outcome, "hint");
    if (message) {
        struct hp_error *error =
            hp_error_create(hp_json_bool(job->outcome, "usage") ? HP_ERROR_USAGE : HP_ERROR_FAILED,
                            "%s: %s", program, message);
        return hint ? hp_error_hint(error, "%s", hint) : error;
    }
    if (job->target->interrupted && !job->gave_up)
        return hp_error_create(HP_ERROR_FAILED, "interrupted before '%s' gave results", program);
    if (job->greeted)
        return hp_error_create(HP_ERROR_FAILED, "'%s' ended with status %d and gave no results",
                               program, status);
    return hp_error_hint(
        job->gave_up ? hp_error_create(HP_ERROR_FAILED, "'%s' started no benchmarks within %.3g s",
                                       program, job->launch->greeting_seconds)
                     : hp_error_create(HP_ERROR_FAILED,
                                       "'%s' ended with status %d before it started any benchmarks",
                                       program, status),
        "build it with <hotprof/bench.h>; to time a whole program, use `hotprof record --repeat "
        "N`");
}

struct hp_error *hp_bench_launch(const struct hp_call *call, const struct hp_bench_launch *launch,
                                 struct hp_run **out)
{
    HP_SCOPED(job_deinit)
    struct job job = {
        .call = call, .launch = launch, .options = hp_target_args(call->args), .lines.fd = -1};
    size_t words = 0;
    while (launch->argv[words++])
        continue;
    free((void *)job.options.launch.argv);
    job.options.launch.argv = hp_memdup(launch->argv, words * sizeof(*launch->argv));
    if (launch->profile)
        HP_TRY(hp_loop_profile_create(&job.profile));
    HP_TRY(create_target(&job));
    job.run = hp_target_new_run(call, "bench", job.target);
    if (job.profile)
        HP_TRY(hp_loop_profile_start(job.profile, call, job.target, job.run));

    HP_TRY(hp_target_start(job.target));
    hp_target_wait(job.target, tick, &job);
    read_messages(&job);
    hp_call_progress_end(call);
    int status = hp_target_finish(job.target, job.run);
    if (!cJSON_IsObject(hp_json_get(job.outcome, "results")))
        return explain_no_results(&job, status);

    cJSON *results = hp_json_add(job.run->sections, HP_BENCH_SECTION,
                                 cJSON_DetachItemFromObjectCaseSensitive(job.outcome, "results"));
    job.run->cpu_seconds = job.target->user_seconds + job.target->system_seconds;
    if (job.profile)
        hp_loop_profile_finish(job.profile, call, job.run, hp_json_get(results, "benchmarks"));
    *out = HP_MOVE(job.run);
    return NULL;
}
