// `hotprof agent`: top-down collections on a schedule. It runs only from the command line, and for
// as long as it is left to, so it logs to standard error as it goes.
#include "measure/agent/agent.h"

#include <errno.h>
#include <math.h>
#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "measure/agent/backlog.h"
#include "report/text/style.h"

const struct hp_param hp_param_every = {
    .name = "every",
    .letter = 'e',
    .type = HP_PARAM_DURATION,
    .fallback = "5m",
    .least = 0.01,
    .most = 366 * 86400,
    .placeholder = "TIME",
    .help = "time from the start of one collection to the start of the next",
};
const struct hp_param hp_param_agent_duration = {
    .name = "duration",
    .letter = 'd',
    .type = HP_PARAM_DURATION,
    .fallback = "30s",
    .least = 0.001,
    .placeholder = "TIME",
    .help = "length of each collection",
};
static const struct hp_param count_param = {
    .name = "count",
    .type = HP_PARAM_INTEGER,
    .least = 1,
    .placeholder = "N",
    .help = "stop after this many collections; by default only on a signal",
};

struct agent {
    struct hp_call call; // labels runs, and leaves storing them to the backlog
    struct hp_backlog *backlog;
    sigset_t stop_signals;
    bool stopping;
    size_t collected, skipped, stored;
};

struct hp_error *hp_agent_check_target(const cJSON *args)
{
    const char *process = hp_json_string(args, hp_param_process.name);
    if (process ? process[strspn(process, ", ")] : hp_json_bool(args, hp_param_system_wide.name))
        return NULL;
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "nothing to measure"),
                         "name a process (-p NAME), or the whole system (-a)");
}

static HP_PRINTF(1) void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    HP_AUTO_FREE char *raw = hp_vformat(format, arguments);
    va_end(arguments);
    HP_AUTO_FREE char *line = hp_text_printable(raw);
    fprintf(stderr, "%.19sZ %s\n", hp_timestamp(hp_clock_ns(CLOCK_REALTIME)).text, line);
}

// Takes `owned_error`, which may be NULL.
static void say_error(const char *consequence, struct hp_error *owned_error)
{
    HP_AUTO(hp_error) struct hp_error *error = owned_error;
    HP_AUTO_FREE char *text = error ? hp_error_describe(error) : NULL;
    if (text)
        say("%s: %s", consequence, text);
}

static void note_stored(void *context, const struct hp_run *run)
{
    ((struct agent *)context)->stored++;
    say("Stored %s of %s. Run ID: %s", hp_seconds(run->wall_seconds).text, run->command, run->id);
}

static void flush(struct agent *agent)
{
    struct hp_error *error = hp_backlog_flush(agent->backlog, note_stored, agent);
    HP_AUTO_FREE char *consequence =
        hp_format("Not stored yet (%zu waiting)", hp_backlog_count(agent->backlog));
    say_error(consequence, error);
}

// Fails only if no later attempt could succeed.
static struct hp_error *collect_once(struct agent *agent)
{
    struct hp_run *run;
    int exit_status;
    struct hp_error *error = hp_collect(&agent->call, &run, &exit_status, &agent->stopping);
    if (error) {
        bool is_first = !agent->collected && !agent->skipped;
        if (is_first && (error->code == HP_ERROR_UNSUPPORTED || error->code == HP_ERROR_USAGE))
            return error;
        agent->skipped++;
        say_error("Skipped", error);
        return NULL;
    }
    // They are much the same every time, and each run keeps its own.
    const cJSON *warning;
    if (!agent->collected++)
        cJSON_ArrayForEach (warning, run->warnings)
            say("Warning: %s", warning->valuestring);
    hp_runs_keep(&agent->call, run);
    say_error("The run is only in memory", hp_backlog_add(agent->backlog, run));
    return NULL;
}

// The signals stay blocked from here on, so that one which comes while a run is being stored, or
// while the summary is printed, waits its turn.
static void take_over_signals(sigset_t *stop_signals)
{
    sigemptyset(stop_signals);
    sigaddset(stop_signals, SIGTERM);
    sigaddset(stop_signals, SIGINT);
    sigaddset(stop_signals, SIGQUIT);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaddset(stop_signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
    // A closed log or a file size limit must not end the agent.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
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
    const cJSON *args = agent->call.args;
    int64_t period_ns = hp_json_number(args, hp_param_every.name) * HP_NS_PER_SECOND;
    for (int64_t due_ns = hp_now_ns(); !agent->stopping;) {
        HP_TRY(collect_once(agent));
        flush(agent);
        if (agent->collected >= hp_json_number(args, count_param.name))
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

static void summarise(const struct agent *agent, struct hp_result *result)
{
    hp_json_add_number(result->data, "collected", agent->collected);
    hp_json_add_number(result->data, "skipped", agent->skipped);
    hp_json_add_number(result->data, "stored", agent->stored);
    cJSON *files = hp_json_add_array(result->data, "waiting_files");
    size_t lost = 0;
    for (size_t i = 0; i < hp_backlog_count(agent->backlog); i++) {
        const char *path = hp_backlog_file(agent->backlog, i);
        if (path)
            hp_json_add_string(files, NULL, path);
        lost += !path;
    }
    hp_json_add_number(result->data, "lost", lost);
    result->exit_status = lost > 0;
}

static struct hp_error *run_agent(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_agent_check_target(call->args));
    HP_AUTO(hp_backlog) struct hp_backlog *backlog = NULL;
    HP_TRY(hp_backlog_create(hp_json_string(call->args, hp_param_db.name), &backlog));
    HP_AUTO(cJSON) cJSON *args = hp_allocated(cJSON_Duplicate(call->args, true));
    hp_json_add_bool(args, hp_param_no_store.name, true);
    struct agent agent = {.call = {.args = args}, .backlog = backlog};
    take_over_signals(&agent.stop_signals);

    const char *process = hp_json_string(args, hp_param_process.name);
    say("Collecting level %.0f of %s for %s every %s", hp_json_number(args, hp_param_level.name),
        process ? process : "the whole system",
        hp_seconds(hp_json_number(args, hp_param_agent_duration.name)).text,
        hp_seconds(hp_json_number(args, hp_param_every.name)).text);
    HP_TRY(keep_schedule(&agent));
    summarise(&agent, result);
    return NULL;
}

static struct hp_error *write_text(const struct hp_view *view, FILE *out)
{
    const cJSON *data = view->data, *files = hp_json_get(data, "waiting_files");
    fprintf(out, "Stopped: %.0f collected, %.0f skipped, %.0f stored.\n",
            hp_json_number(data, "collected"), hp_json_number(data, "skipped"),
            hp_json_number(data, "stored"));
    if (files->child)
        fputs("These runs wait for the next agent on this database, or for `hotprof import`:\n",
              out);
    hp_write_warnings(view, out, files);
    if (hp_json_number(data, "lost") > 0)
        fprintf(out, "%.0f could be neither stored nor saved to a file.\n",
                hp_json_number(data, "lost"));
    return NULL;
}

static const struct hp_op agent_op = {
    .command = "agent",
    .order = 130,
    .summary = "collect top-down runs of a process on a schedule",
    .details =
        "The process is looked up afresh each time, so it may restart. While the database is "
        "down, runs wait in files. SIGTERM or Ctrl-C stores the run under way and stops.",
    .params = HP_PARAMS(HP_AGENT_PARAMS, &count_param),
    .effects = HP_EFFECT_MEASURES | HP_EFFECT_STORES,
    .run = run_agent,
    .render = {[HP_FORMAT_TEXT] = write_text},
};
HP_REGISTER(hp_op, agent_op)
