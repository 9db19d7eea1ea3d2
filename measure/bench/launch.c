#include "measure/bench/launch.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/lines.h"
#include "base/text.h"
#include "measure/bench/loop_log.h"
#include "measure/pipeline.h"

typedef HP_VEC(char *) words;

struct job {
    const struct hp_bench_options *options;
    struct hp_target_options launch;
    words argv, environment;
    char *variables[2];
    struct hp_loop_filter loops;
    struct hp_target *target;
    struct hp_run *run;
    struct hp_pipeline *pipeline;
    struct hp_lines lines;
    bool greeted, gave_up;
    cJSON *outcome; // the last message
};

static void job_deinit(struct job *job)
{
    hp_pipeline_destroy(job->pipeline);
    hp_run_destroy(job->run);
    hp_target_destroy(job->target);
    hp_loop_filter_deinit(&job->loops);
    free(job->argv.items);
    free(job->environment.items);
    free(job->variables[0]);
    free(job->variables[1]);
    hp_lines_deinit(&job->lines);
    cJSON_Delete(job->outcome);
}

static void read_messages(struct job *job)
{
    HP_AUTO(cJSON) cJSON *progress = NULL;
    for (cJSON *message; (message = hp_lines_receive(&job->lines, 0));) {
        job->greeted = true;
        cJSON **kept = hp_json_get(message, "results") || hp_json_get(message, "error")
                           ? &job->outcome
                           : &progress;
        cJSON_Delete(*kept);
        *kept = message;
    }
    if (*hp_json_text(progress, "progress"))
        hp_progress_report(&job->options->subject.progress, hp_json_number(progress, "done"),
                           hp_json_number(progress, "total"), "%s",
                           hp_json_text(progress, "progress"));
}

static void tick(void *context, double elapsed_seconds)
{
    struct job *job = context;
    read_messages(job);
    if (job->greeted || elapsed_seconds < job->options->greeting_seconds)
        return;
    // As if interrupted, so that what the program started is stopped with it.
    job->gave_up = job->target->interrupted = true;
    kill(job->target->pids.items[0], SIGKILL);
}

static words join(char *const *first, char *const *second)
{
    words all = {0};
    for (; first && *first; first++)
        HP_PUSH(all, *first);
    for (; *second; second++)
        HP_PUSH(all, *second);
    HP_PUSH(all, NULL);
    return all;
}

// The program has our standard error for its standard output, which is for the result.
static struct hp_error *create_target(struct job *job)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return hp_error_from_errno(errno, "cannot create a socket pair");
    job->lines.fd = ends[0];
    HP_AUTO_FD int theirs = ends[1];
    job->variables[0] = hp_format(HP_BENCH_REPORT_FD "=%d", theirs);
    job->variables[1] =
        job->loops.log ? hp_format(HP_BENCH_LOOP_LOG_FD "=%d", job->loops.fd) : NULL;
    const struct hp_launch_options *given = &job->options->subject.target.launch;
    job->argv = join(given->argv, job->options->flags);
    job->environment =
        join(given->environment, (char *[]){job->variables[0], job->variables[1], NULL});
    job->launch.launch = (struct hp_launch_options){job->argv.items,
                                                    given->directory,
                                                    job->environment.items,
                                                    {theirs, job->loops.fd},
                                                    .output_to_stderr = true};
    return hp_target_create(&job->launch, &job->target);
}

static struct hp_error *relay_error(const char *program, const cJSON *outcome)
{
    HP_AUTO_FREE char *message = hp_phrase_from_flags(hp_json_text(outcome, "error")),
                      *hint = hp_phrase_from_flags(hp_json_text(outcome, "hint"));
    struct hp_error *error =
        hp_error_create(hp_json_bool(outcome, "usage") ? HP_ERROR_USAGE : HP_ERROR_FAILED, "%s: %s",
                        program, message);
    return *hint ? hp_error_hint(error, "%s", hint) : error;
}

static struct hp_error *explain_no_results(const struct job *job, int status)
{
    const char *program = job->argv.items[0];
    if (hp_json_string(job->outcome, "error"))
        return relay_error(program, job->outcome);
    if (job->target->interrupted && !job->gave_up)
        return hp_error_create(HP_ERROR_FAILED, "interrupted before '%s' gave results", program);
    if (job->greeted)
        return hp_error_create(HP_ERROR_FAILED, "'%s' ended with status %d and gave no results",
                               program, status);
    return hp_error_hint(
        job->gave_up ? hp_error_create(HP_ERROR_FAILED, "'%s' started no benchmarks within %.3g s",
                                       program, job->options->greeting_seconds)
                     : hp_error_create(HP_ERROR_FAILED,
                                       "'%s' ended with status %d before it started any benchmarks",
                                       program, status),
        "build it with <hotprof/bench.h>; to time a whole program, use {record} with {repeat=5}");
}

static void take_results(const cJSON *results, struct hp_run *run)
{
    run->benchmarks = hp_bench_results_from_json(results);
    HP_EACH_JSON (warning, hp_json_get(results, "warnings"))
        if (cJSON_IsString(warning))
            hp_warn_by_sentence(&run->notes, HP_NOTE_BENCHMARK, warning->valuestring);
    HP_EACH (row, run->benchmarks->rows) {
        HP_AUTO_FREE char *name = hp_format("bench/%s", row->name);
        hp_run_add_metric(run, name, row->median_ns, "ns");
    }
}

// The old build's results become a run of their own, which comes just before the new one.
static struct hp_run *make_baseline(const char *program, const cJSON *results, struct hp_run *run)
{
    struct hp_run *baseline = hp_run_create("bench", program, hp_basename(program));
    take_results(results, baseline);
    baseline->started_ns = run->started_ns - HP_NS_PER_MS;
    baseline->wall_seconds = run->wall_seconds;
    run->benchmarks->baseline_run_id = hp_intern(&run->benchmarks->strings, baseline->id);
    hp_json_add_string(baseline->labels, "bench_build", "old");
    hp_json_add_string(run->labels, "bench_build", "new");
    return baseline;
}

static struct hp_error *run_program(struct job *job)
{
    const struct hp_bench_options *options = job->options;
    if (options->rate_hz)
        HP_TRY(hp_loop_filter_open(&job->loops));
    HP_TRY(create_target(job));
    job->run = hp_subject_new_run(&options->subject, "bench", job->target);
    // Without our flags, so that runs of one program have one command.
    free(job->run->command);
    job->run->command = hp_text_command(options->subject.target.launch.argv);
    // On the clock even where there is a PMU, whose counters the benchmarks are using.
    const struct hp_pipeline_options sampling = {
        .sampler = {"cpu-clock", .rate_hz = options->rate_hz},
        .keeps = hp_loop_filter_keeps,
        .context = &job->loops};
    if (options->rate_hz)
        HP_TRY(hp_pipeline_start(&sampling, job->target, job->run, &job->pipeline));

    HP_TRY(hp_target_start(job->target));
    hp_target_wait(job->target, tick, job);
    read_messages(job);
    hp_progress_end(&options->subject.progress);
    if (job->pipeline)
        hp_pipeline_stop(job->pipeline);
    int status = hp_target_finish(job->target, job->run);
    return cJSON_IsObject(hp_json_get(job->outcome, "results")) ? NULL
                                                                : explain_no_results(job, status);
}

struct hp_error *hp_bench_launch(const struct hp_bench_options *options,
                                 struct hp_bench_outcome *out)
{
    HP_SCOPED(job_deinit) struct job job = {.options = options, .lines.fd = -1};
    HP_TRY(run_program(&job));
    cJSON *results = hp_json_get(job.outcome, "results");
    *out = (struct hp_bench_outcome){.names =
                                         cJSON_DetachItemFromObjectCaseSensitive(results, "names")};
    if (out->names)
        return NULL;
    take_results(results, job.run);
    job.run->cpu_seconds = job.target->times.user_seconds + job.target->times.system_seconds;
    if (job.pipeline) {
        hp_pipeline_finish(job.pipeline);
        hp_loop_filter_finish(&job.loops, hp_pipeline_sees_kernel(job.pipeline), job.run);
    }
    if (options->old_program && hp_json_get(results, "baseline"))
        out->baseline =
            make_baseline(options->old_program, hp_json_get(results, "baseline"), job.run);
    out->run = HP_MOVE(job.run);
    return NULL;
}
