#include "measure/agent/agent.h"

#include <errno.h>

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "measure/agent/backlog.h"

struct agent {
    const struct hp_agent_options *options;
    struct hp_agent_summary *summary;
    struct hp_backlog *backlog;
    sigset_t stop_signals;
    bool stopping;
};

static HP_PRINTF(1) void say(const char *format, ...)
{
    HP_AUTO_FREE char *raw = HP_WITH_ARGUMENTS(hp_vformat, format), *line = hp_text_printable(raw);
    fprintf(stderr, "%.19sZ %s\n", hp_timestamp(hp_clock_ns(CLOCK_REALTIME)).text, line);
}

// Takes `owned_error`, which may be NULL.
static void say_error(const struct agent *agent, const char *consequence,
                      struct hp_error *owned_error)
{
    HP_AUTO(hp_error) struct hp_error *error = owned_error;
    HP_AUTO_FREE char *text = error ? hp_error_describe(error, &agent->options->wording) : NULL;
    if (text)
        say("%s: %s", consequence, text);
}

static void note_stored(void *context, const struct hp_run *run)
{
    ((struct agent *)context)->summary->stored++;
    say("Stored %s of %s. Run ID: %s", hp_seconds(run->wall_seconds).text, run->command, run->id);
}

static void flush(struct agent *agent)
{
    struct hp_error *error = hp_backlog_flush(agent->backlog, note_stored, agent);
    HP_AUTO_FREE char *consequence =
        hp_format("Not stored yet (%zu waiting)", agent->backlog->queue.count);
    say_error(agent, consequence, error);
}

// Fails only if no later attempt could succeed.
static struct hp_error *collect_once(struct agent *agent)
{
    struct hp_agent_summary *summary = agent->summary;
    struct hp_run *run;
    struct hp_exit exit = {0};
    struct hp_error *error = hp_collect(&agent->options->collect, &run, &exit);
    agent->stopping = exit.interrupted;
    if (error) {
        bool is_first = !summary->collected && !summary->skipped;
        if (is_first && (error->code == HP_ERROR_UNSUPPORTED || error->code == HP_ERROR_USAGE))
            return error;
        summary->skipped++;
        say_error(agent, "Skipped", error);
        return NULL;
    }
    // They are much the same every time, and each run keeps its own.
    for (size_t i = 0; !summary->collected && i < run->notes.count; i++) {
        HP_AUTO_FREE char *text = hp_note_describe(&run->notes.items[i], &agent->options->wording);
        say("Warning: %s", text);
    }
    summary->collected++;
    hp_keep((struct hp_keeping){.labels = agent->options->keeping.labels, .no_store = true}, run);
    say_error(agent, "The run is only in memory", hp_backlog_add(agent->backlog, run));
    return NULL;
}

static void sleep_until(struct agent *agent, int64_t deadline_ns)
{
    while (!agent->stopping) {
        int64_t left_ns = deadline_ns - hp_now_ns();
        left_ns = HP_MAX(left_ns, 0);
        struct timespec left = {left_ns / HP_NS_PER_SECOND, left_ns % HP_NS_PER_SECOND};
        if (sigtimedwait(&agent->stop_signals, NULL, &left) > 0)
            agent->stopping = true;
        else if (errno != EINTR)
            return;
    }
}

static struct hp_error *keep_schedule(struct agent *agent)
{
    int64_t period_ns = agent->options->period_seconds * HP_NS_PER_SECOND;
    for (int64_t due_ns = hp_now_ns(); !agent->stopping;) {
        HP_TRY(collect_once(agent));
        flush(agent);
        if (agent->summary->collected >= agent->options->count)
            return NULL;
        // After falling behind it starts at once, but does not make up for the turns it missed.
        int64_t now_ns = hp_now_ns();
        due_ns = HP_MAX(due_ns + period_ns, now_ns);
        bool just_flushed = agent->stopping;
        sleep_until(agent, due_ns);
        if (agent->stopping && !just_flushed)
            flush(agent);
    }
    return NULL;
}

struct hp_error *hp_agent_run(const struct hp_agent_options *options, struct hp_agent_summary *out)
{
    HP_AUTO(hp_backlog) struct hp_backlog *backlog = NULL;
    HP_TRY(hp_backlog_create(options->keeping.database, &backlog));
    struct agent agent = {options, out, backlog, .stop_signals = hp_stop_signals()};
    // They stay blocked, so that one which comes while a run is being stored waits its turn.
    pthread_sigmask(SIG_BLOCK, &agent.stop_signals, NULL);
    // A closed log or a file size limit must not end the agent.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const struct hp_target_options *target = &options->collect.subject.target;
    say("Collecting level %d of %s for %s every %s", options->collect.level,
        target->process ? target->process : "the whole system",
        hp_seconds(target->limit_seconds).text, hp_seconds(options->period_seconds).text);
    HP_TRY(keep_schedule(&agent));
    HP_EACH (waiting, backlog->queue) {
        if (waiting->path)
            HP_PUSH(out->waiting_files, hp_strdup(waiting->path));
        out->lost += !waiting->path;
    }
    return NULL;
}
