#include "bench/harness/session.h"

#include <errno.h>
#include <math.h>
#include <regex.h>

#include "base/files.h"
#include "base/text.h"
#include "bench/harness/catalogue.h"
#include "bench/harness/floors.h"

// The arguments as this process got them, before a main() of the user's took its own. The strings
// are one allocation.
static struct hp_error *read_own_arguments(char ***out)
{
    size_t size = 0, count = 0;
    char *text = hp_read_file(&size, "/proc/self/cmdline");
    if (!text)
        return hp_error_from_errno(errno, "cannot read /proc/self/cmdline");
    *out = hp_alloc(size + 2, sizeof(**out));
    for (char *word = text; word == text || word < text + size; word += strlen(word) + 1)
        (*out)[count++] = word;
    return NULL;
}

static struct hp_error *list_other(const struct hp_session *session, cJSON **names)
{
    HP_SCOPED(hp_worker_process_deinit) struct hp_worker_process process = HP_WORKER_PROCESS_INIT;
    HP_AUTO(cJSON) cJSON *request = hp_json_object();
    hp_json_add_string(request, "do", "list");
    struct hp_failure failure = {0};
    hp_worker_process_start(&process, &session->programs[HP_SIDE_OTHER], &failure);
    HP_AUTO(cJSON)
    cJSON *answer = hp_worker_process_ask(&process, request, session->options->timeout_seconds,
                                          "without listing its benchmarks", &failure);
    HP_AUTO_FREE char *reason = failure.reason;
    if (!answer)
        return hp_error_hint(hp_error_create(HP_ERROR_FAILED, "cannot compare with '%s': %s",
                                             session->options->other_program, reason),
                             "name a program that was built with <hotprof/bench.h>, as in ./old");
    *names = cJSON_DetachItemFromObjectCaseSensitive(answer, "names");
    return NULL;
}

static bool has_name(const cJSON *names, const char *wanted)
{
    HP_EACH_JSON (name, names)
        if (cJSON_IsString(name) && hp_equal(name->valuestring, wanted))
            return true;
    return false;
}

static void add_trial(struct hp_session *session, const char *name, cJSON *const names[HP_SIDES])
{
    struct hp_trial trial = {.name = hp_strdup(name)};
    for (int side = 0; side < HP_SIDES; side++) {
        trial.series[side].fastest_ns = INFINITY;
        if (!has_name(names[side], name))
            hp_failure_set(&trial.series[side].failure, "missing", "this build does not have it");
    }
    HP_PUSH(session->trials, trial);
}

static struct hp_error *add_trials(struct hp_session *session, cJSON *const names[HP_SIDES])
{
    const char *filter = session->options->filter;
    regex_t pattern;
    int problem = regcomp(&pattern, filter ? filter : "", REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char text[128];
        regerror(problem, &pattern, text, sizeof(text));
        return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "--filter '%s': %s", filter, text),
                             "it is a regular expression, such as 'sort|hash' or '^sum/64$'");
    }
    for (int side = 0; side < HP_SIDES; side++)
        HP_EACH_JSON (name, names[side])
            if (cJSON_IsString(name) && regexec(&pattern, name->valuestring, 0, NULL, 0) == 0 &&
                (side == HP_SIDE_OURS || !has_name(names[HP_SIDE_OURS], name->valuestring)))
                add_trial(session, name->valuestring, names);
    regfree(&pattern);
    if (session->trials.count)
        return NULL;
    return filter ? hp_error_hint(
                        hp_error_create(HP_ERROR_NOT_FOUND, "no benchmark matches '%s'", filter),
                        "--list shows their names")
                  : hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND, "there are no benchmarks"),
                                  "define one with HP_BENCH; if they are in a static library, link "
                                  "it with --whole-archive");
}

struct hp_error *hp_session_init(struct hp_session *session, const struct hp_bench_options *options,
                                 int loop_log_fd)
{
    *session = (struct hp_session){.options = options};
    HP_TRY(hp_catalogue_check());
    HP_TRY(read_own_arguments(&session->arguments));
    session->programs[HP_SIDE_OURS] =
        (struct hp_worker_program){"/proc/self/exe", session->arguments, loop_log_fd};
    session->programs[HP_SIDE_OTHER] =
        (struct hp_worker_program){options->other_program, session->arguments, -1};

    HP_AUTO(cJSON) cJSON *ours = hp_catalogue_names(), *other = NULL;
    if (options->other_program && !options->list && !options->once)
        HP_TRY(list_other(session, &other));
    HP_TRY(add_trials(session, (cJSON *[]){ours, other}));
    if (options->list || options->once)
        return NULL;
    session->empty_loop_ns = session->clock_read_ns = INFINITY;
    hp_session_lower_floors(session);
    if (!options->no_counters)
        session->counting = hp_counting_plan_make();
    return NULL;
}

static void series_deinit(struct hp_series *series)
{
    free(series->failure.reason);
    free(series->batch_ns.items);
    free(series->repetition_ns.items);
    free(series->repetition_cpu_ns.items);
    free(series->repetition_iterations.items);
    free(series->repetition_own_ns.items);
    free(series->counts.groups.items);
    free(series->counters_error);
}

void hp_session_deinit(struct hp_session *session)
{
    HP_EACH (trial, session->trials) {
        for (int side = 0; side < HP_SIDES; side++) {
            series_deinit(&trial->series[side]);
            free(trial->paired_own_ns[side].items);
        }
        free(trial->log_ratios.items);
        free(trial->crowding.items);
        free(trial->name);
    }
    free(session->trials.items);
    if (session->arguments)
        free(session->arguments[0]);
    free(session->arguments);
    hp_counting_plan_deinit(&session->counting);
}
