#include "bench/harness/schedule.h"

#include <math.h>

#include "bench/harness/floors.h"
#include "bench/harness/repetition.h"

enum {
    // An interval from the ranks of fewer is too often narrow by luck to stop at.
    FEWEST_FOR_EARLY_STOP = 20
};

static double margin_share(const struct hp_trial *trial, const struct hp_series *series,
                           bool paired)
{
    struct hp_estimate estimate =
        hp_estimate_median(paired ? &trial->log_ratios : &series->repetition_ns);
    return (estimate.high - estimate.low) / 2 / (paired ? 1 : estimate.value);
}

// From 0 to 1.
static double completion(const struct hp_session *session, const struct hp_trial *trial)
{
    const struct hp_bench_options *options = session->options;
    const struct hp_series *ours = &trial->series[HP_SIDE_OURS],
                           *other = &trial->series[HP_SIDE_OTHER],
                           *series = ours->failure.status ? other : ours;
    if (series->failure.status)
        return 1;
    double count = series->repetition_ns.count;
    if (options->repetitions)
        return fmin(1, count / options->repetitions);
    bool paired = !ours->failure.status && !other->failure.status;
    bool vanished = series->fastest_ns < session->empty_loop_ns / 100;
    if (count >= FEWEST_FOR_EARLY_STOP &&
        (vanished ||
         hp_is_precise(count, margin_share(trial, series, paired), options->precision_pct / 100)))
        return 1;
    return fmin(fmin(1, count / HP_FEWEST_FOR_INTERVAL), trial->spent_seconds / options->seconds);
}

// An interruption costs a benchmark only the repetition that was under way.
static void settle_interruption(struct hp_series *series)
{
    if (series->repetition_ns.count && series->failure.status == hp_status_interrupted) {
        free(series->failure.reason);
        series->failure = (struct hp_failure){0};
    } else if (!series->repetition_ns.count) {
        hp_failure_set(&series->failure, hp_status_interrupted, "the run was interrupted");
    }
}

void hp_schedule_run(struct hp_session *session, hp_schedule_progress *progress, void *context)
{
    size_t count = session->trials.count;
    HP_AUTO_FREE double *completions = hp_alloc(count, sizeof(*completions));
    double done = 0;
    for (size_t round = 1, ran = 1; ran; round++) {
        ran = 0;
        for (size_t i = 0; i < count && !hp_driver_interrupted; i++) {
            if (completions[i] >= 1)
                continue;
            struct hp_trial *trial = &session->trials.items[i];
            HP_AUTO_FREE char *message = hp_format("%.0f%%, repetition %zu of %s",
                                                   floor(100 * done / count), round, trial->name);
            progress(context, done, count, message);
            hp_repetition_run(session, trial);
            hp_session_lower_floors(session);
            done -= completions[i];
            done += completions[i] = completion(session, trial);
            ran++;
        }
    }
    HP_EACH (trial, session->trials)
        for (int side = 0; hp_driver_interrupted && side < HP_SIDES; side++)
            settle_interruption(&trial->series[side]);
}
