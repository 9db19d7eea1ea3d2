#include "measure/pairs/pairs.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/paired.h"
#include "base/stats.h"
#include "base/text.h"
#include "profile/compare.h"

enum {
    FEWEST_PAIRS = 3,
    MOST_PAIRS = 1000,
    NOT_RUNNABLE = 126,
    NOT_FOUND = 127,
};

// Less than this of a further CPU does not earn one.
static const double spare_cpu_share = 0.25;

struct series {
    const struct hp_pairs_options *options;
    struct hp_trial_options sides[2];
    cpu_set_t cpus;
    FILE *spool;
    HP_VEC(struct hp_trial_result) results[2];
    hp_numbers cpu_seconds[2];
    bool interrupted;
};

static void series_deinit(struct series *series)
{
    if (series->spool)
        fclose(series->spool);
    for (int side = 0; side < 2; side++) {
        free(series->results[side].items);
        free(series->cpu_seconds[side].items);
    }
}

static struct hp_error *prepare(struct series *series)
{
    if (!series->options->prepare || series->interrupted)
        return NULL;
    struct hp_trial_options trial = series->options->trial;
    trial.command = series->options->prepare;
    trial.input_path = NULL;
    trial.pipeline = (struct hp_pipeline_options){.sampler = {"cpu-clock", .rate_hz = 1}};
    struct hp_trial_result result;
    HP_TRY(hp_trials_run(&trial, 1, fileno(series->spool), &result));
    series->interrupted = result.exit.interrupted;
    return !result.exit.status || series->interrupted
               ? NULL
               : hp_error_hint(hp_error_create(HP_ERROR_FAILED,
                                               "the command of {prepare} ended with status %d",
                                               result.exit.status),
                               "see its messages with {show_output}");
}

static struct hp_error *run_pair(struct series *series, int first, bool together,
                                 struct hp_trial_result out[2])
{
    const struct hp_trial_options order[] = {series->sides[first], series->sides[!first]};
    struct hp_trial_result results[2] = {0};
    for (size_t done = 0, count = together ? 2 : 1; done < 2; done += count) {
        HP_TRY(prepare(series));
        if (!series->interrupted)
            HP_TRY(hp_trials_run(order + done, count, fileno(series->spool), results + done));
        series->interrupted |= results[0].exit.interrupted || results[1].exit.interrupted;
    }
    out[first] = results[0];
    out[!first] = results[1];
    return NULL;
}

// Both get as many CPUs as the busier one keeps busy alone, so that they must take turns on them.
static void share_cpus(struct series *series, const struct hp_trial_result alone[2])
{
    double busy = fmax(alone[0].figures.cpu_seconds / alone[0].figures.wall_seconds,
                       alone[1].figures.cpu_seconds / alone[1].figures.wall_seconds);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof(allowed), &allowed);
    for (int i = 0, here = sched_getcpu();
         i < CPU_SETSIZE && CPU_COUNT(&series->cpus) < fmax(busy - spare_cpu_share, 1); i++)
        if (CPU_ISSET((here + i) % CPU_SETSIZE, &allowed))
            CPU_SET((here + i) % CPU_SETSIZE, &series->cpus);
    for (int side = 0; side < 2; side++) {
        series->sides[side].launch.cpus = &series->cpus;
        series->sides[side].pipeline.sampler.scheduling = HP_NO_SCHEDULING;
    }
}

static struct hp_error *warm_up(struct series *series)
{
    struct hp_trial_result results[2];
    hp_progress_report(&series->options->progress, 0, series->options->most_seconds, "warming up");
    HP_TRY(run_pair(series, 0, false, results));
    for (int side = 0; side < 2; side++)
        if (results[side].exit.status == NOT_FOUND || results[side].exit.status == NOT_RUNNABLE)
            return hp_error_hint(
                hp_error_create(HP_ERROR_FAILED, "the shell could not %s a program of %c, '%s'",
                                results[side].exit.status == NOT_FOUND ? "find" : "run", "AB"[side],
                                series -> options -> commands[side]),
                "see its messages with {show_output}");
    if (series->options->together)
        share_cpus(series, results);
    return NULL;
}

static double margin_pct(const struct series *series)
{
    const hp_numbers *a = &series->cpu_seconds[0], *b = &series->cpu_seconds[1];
    struct hp_estimate ratio = hp_paired_ratio(a->items, b->items, a->count, HP_COMPARISON_ALPHA);
    return 100 * (ratio.high - ratio.value);
}

// Each two pairs have both orders, the first by chance.
static struct hp_error *measure(struct series *series, int64_t began_ns)
{
    const struct hp_pairs_options *options = series->options;
    bool statuses_differ = false;
    for (size_t count = 0, first = 0; count < MOST_PAIRS && !series->interrupted;) {
        first = count % 2 ? !first : arc4random_uniform(2);
        struct hp_trial_result results[2];
        HP_TRY(run_pair(series, first, options->together, results));
        if (series->interrupted)
            break;
        for (int side = 0; side < 2; side++) {
            HP_PUSH(series->results[side], results[side]);
            HP_PUSH(series->cpu_seconds[side], results[side].figures.cpu_seconds);
        }
        statuses_differ |= results[0].exit.status != results[1].exit.status;
        count++;
        double elapsed = (hp_now_ns() - began_ns) / 1e9;
        hp_progress_report(&options->progress, fmin(elapsed, options->most_seconds),
                           options->most_seconds, count > 1 ? "%zu pairs, ± %.1f%%" : "%zu pair",
                           count, margin_pct(series));
        if (count >= FEWEST_PAIRS &&
            (statuses_differ || elapsed >= options->most_seconds ||
             (count % 2 == 0 &&
              hp_is_precise(count, margin_pct(series) / 100, options->precision_pct / 100))))
            break;
    }
    return series->results[0].count
               ? NULL
               : hp_error_create(HP_ERROR_FAILED, "interrupted before one pair was measured");
}

static struct hp_error *join_side(const struct series *series, int side, const char *pair,
                                  struct hp_run **out)
{
    HP_EACH (result, series->results[side]) {
        HP_AUTO(hp_run) struct hp_run *next = NULL;
        HP_TRY(hp_trial_load(fileno(series->spool), result, &next));
        if (!*out) {
            *out = HP_MOVE(next);
            hp_profile_reopen((*out)->profile);
            continue;
        }
        if (hp_run_failed(*out)) {
            next->ending = (*out)->ending;
            next->ending_code = (*out)->ending_code;
        }
        hp_notes_deinit(&next->notes); // each repeat would add its own figures to the same causes
        next->notes = (hp_notes){0};
        hp_run_add_repeat(*out, next);
    }
    struct hp_run *run = *out;
    const char *command = series->options->commands[side];
    free(run->command);
    run->command = hp_strdup(command);
    HP_AUTO_FREE char *program = hp_strndup(command, strcspn(command, " \t\n;|&<>"));
    free(run->process_name);
    run->process_name = hp_strdup(hp_basename(program));
    if (side && series->options->run_id)
        snprintf(run->id, sizeof(run->id), "%s", series->options->run_id);
    hp_json_add_string(run->labels, "pair", pair);
    hp_json_add_string(run->labels, "pair_side", side ? "b" : "a");
    hp_json_add_string(run->labels, "pairing",
                       hp_pairing_names[series->options->together ? HP_TOGETHER : HP_IN_TURN]);
    return NULL;
}

static void warn_of_differences(const struct series *series, hp_notes *notes)
{
    const struct hp_trial_result *a = series->results[0].items, *b = series->results[1].items;
    bool a_varies = false, outputs_differ = false, statuses_differed = false;
    for (size_t i = 0; i < series->results[0].count; i++) {
        a_varies |= a[i].output_hash != a->output_hash;
        outputs_differ |= b[i].output_hash != a->output_hash;
        if (a[i].exit.status != b[i].exit.status && !statuses_differed)
            hp_warn(notes, HP_NOTE_RESULTS_DIFFER, "A ended with status %d, and B with %d.",
                    a[i].exit.status, b[i].exit.status);
        statuses_differed |= a[i].exit.status != b[i].exit.status;
    }
    if (outputs_differ)
        hp_fix(
            hp_warn(notes, HP_NOTE_RESULTS_DIFFER,
                    a_varies
                        ? "A's standard output varies from run to run, so B's could not be checked "
                          "against it."
                        : "B's standard output differs from A's, so it may not do the same work."),
            "see both with {show_output}");
}

static void warn_of_precision(const struct series *series, double seconds, hp_notes *notes)
{
    const struct hp_pairs_options *options = series->options;
    double margin = margin_pct(series);
    if (!(margin > options->precision_pct))
        return;
    // A margin shrinks with the root of the count, and sooner while Student's t still falls.
    double known = margin * hp_t_critical(HP_COMPARISON_ALPHA, INFINITY) /
                   hp_t_critical(HP_COMPARISON_ALPHA, series->cpu_seconds[0].count - 1);
    hp_fix(hp_warn(notes, HP_NOTE_PRECISION_MISSED,
                   "CPU time is known to ± %.1f%%; ± %g%% would take about %s.", margin,
                   options->precision_pct,
                   hp_seconds(seconds * fmax(pow(known / options->precision_pct, 2), 1.5)).text),
           options->together
               ? "raise {max_time}"
               : "use {together}, which is far sharper for CPU time{|}raise {max_time}");
}

struct hp_error *hp_record_pairs(const struct hp_pairs_options *options, struct hp_run **a,
                                 struct hp_run **b)
{
    struct stat input;
    const char *path = options->trial.input_path;
    if (path && stat(path, &input) == 0 && !S_ISREG(input.st_mode))
        return hp_error_hint(
            hp_error_create(HP_ERROR_USAGE, "'%s' cannot be read again for each run", path),
            "save it to a file first");
    HP_SCOPED(series_deinit)
    struct series series = {options, {options->trial, options->trial}, .spool = tmpfile()};
    if (!series.spool || fcntl(fileno(series.spool), F_SETFD, FD_CLOEXEC) < 0)
        return hp_error_from_errno(errno, "cannot create a temporary file");
    for (int side = 0; side < 2; side++)
        series.sides[side].command = options->commands[side];
    int64_t began_ns = hp_now_ns();
    HP_TRY(warm_up(&series));
    HP_TRY(measure(&series, began_ns));
    hp_progress_end(&options->progress);
    char pair[HP_RUN_ID_SIZE];
    hp_run_new_id(pair);
    HP_TRY(join_side(&series, 0, pair, a));
    HP_TRY(join_side(&series, 1, pair, b));
    warn_of_differences(&series, &(*b)->notes);
    if (!hp_run_failed(*a) && !hp_run_failed(*b))
        warn_of_precision(&series, (hp_now_ns() - began_ns) / 1e9, &(*b)->notes);
    for (int side = 0; options->together && side < 2; side++)
        hp_warn(&(side ? *b : *a)->notes, HP_NOTE_RAN_TOGETHER,
                "A and B ran at once on the same CPUs, so wall time says nothing. They shared "
                "caches, files and ports.");
    return NULL;
}
