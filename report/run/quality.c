#include "report/run/quality.h"

#include <inttypes.h>

#include "report/figures.h"
#include "report/run/code_advice.h"
#include "report/run/runtime_advice.h"

enum {
    NOTABLE_PCT = 2,
    FEW_SAMPLES = 50
};

static bool is_imported(const struct hp_run *run)
{
    return hp_equal(run->kind, "import");
}

// Its own note then says why samples are missing.
static bool lost_its_counter(const struct hp_run *run)
{
    return hp_notes_have(&run->notes, HP_NOTE_COUNTER_TAKEN);
}

static unsigned higher_rate_hz(const struct hp_run *run)
{
    const unsigned high_hz = 9999, highest_hz = 49999;
    unsigned reached_hz = hp_notes_have(&run->notes, HP_NOTE_RATE_RAISED) ? high_hz : run->rate_hz;
    return HP_MAX(high_hz, HP_MIN(reached_hz * 4 + 3, highest_hz));
}

static double pct(const struct hp_selection *selection, double weight)
{
    return hp_account_pct(&selection->account, weight);
}

// Of a part of what no sample holds.
static double missed_pct(const struct hp_selection *selection, double weight)
{
    return weight > 0 ? selection->account.missed_share * pct(selection, weight) : 0;
}

struct hp_gaps hp_gaps_of(const struct hp_selection *selection)
{
    const struct hp_event_totals *event = selection->event;
    struct hp_doubts doubts = hp_doubts_of(selection);
    return (struct hp_gaps){{
        {"lost_pct", "lost", missed_pct(selection, event->lost_weight)},
        {"kernel_unseen_pct", "kernel time unseen",
         selection->run->kernel_unseen_unknown
             ? NAN
             : missed_pct(selection, event->kernel_unseen_weight)},
        {"unsampled_pct", "unsampled",
         selection->run->unsampled_unknown
             ? NAN
             : missed_pct(selection, event->unsampled_weight - event->throttled_weight)},
        {"throttled_pct", "throttled", missed_pct(selection, event->throttled_weight)},
        {"truncated_pct", "truncated", pct(selection, selection->account.truncated_weight)},
        {"unnamed_pct", "unnamed", pct(selection, selection->account.unnamed_weight)},
        {"frames_unread_pct", "with frames unread", doubts.unread_pct},
        {"callers_inferred_pct", "with callers inferred", doubts.pct[HP_DOUBT_INFERRED]},
    }};
}

static void warn_of_few_samples(const struct hp_selection *selection, hp_notes *notes)
{
    uint64_t samples = selection->account.samples;
    double wall = hp_selection_wall_seconds(selection);
    const char *why, *fix;
    if (samples >= FEW_SAMPLES) {
        hp_fix(hp_warn(notes, HP_NOTE_FEW_SAMPLES,
                       "The %" PRIu64 " samples are so unequal in weight that they are worth %.0f, "
                       "so the shares are rough.",
                       samples, selection->account.effective_samples),
               "measure for longer");
        return;
    }
    if (selection->choice.threads) {
        why = ": these threads ran little";
        fix = "measure for longer, or raise the rate ({frequency=9999})";
    } else if (is_imported(selection->run) && !hp_stretch_is_whole(selection->choice.stretch)) {
        why = ": the stretch is too short";
        fix = "widen it";
    } else if (is_imported(selection->run)) {
        why = "";
        // Only perf's files tell a rate.
        fix = selection->run->rate_hz
                  ? "record for longer, or raise the rate (`perf record -F 9999`)"
                  : "record for longer, or have the profiler sample more often";
    } else if (!selection->event->seconds_per_weight) {
        why = ": the event was rare";
        fix = "measure for longer, or sample another event";
    } else if (wall > 0.1 && hp_selection_cpu_seconds(selection) < wall / 10) {
        why = selection->run->waits
                  ? ": the target mostly waited"
                  : ": the target mostly waited, and only time on a CPU is sampled";
        fix = "put it under load, measure for longer, or raise the rate ({frequency=9999})";
    } else if (!hp_stretch_is_whole(selection->choice.stretch)) {
        why = ": the stretch is too short";
        fix = "widen it, or raise the rate ({frequency=9999})";
    } else if (selection->run->ending == HP_ENDING_EXITED && selection->run->ending_code) {
        why = ": the program soon ended, with a status that may mean failure";
        fix =
            "check that it did its work; if so, give it more or raise the rate ({frequency=9999})";
    } else {
        why = ": the run was too short";
        fix = "give the program more work, run it in a loop, or raise the rate ({frequency=9999})";
    }
    struct hp_note *note = samples
                               ? hp_warn(notes, HP_NOTE_FEW_SAMPLES,
                                         "Only %" PRIu64 " sample%s, so the shares are rough%s.",
                                         samples, hp_plural(samples), why)
                               : hp_warn(notes, HP_NOTE_FEW_SAMPLES, "No samples%s.", why);
    note->fix = hp_phrase_literal(fix);
}

static void warn_of_unseen_time(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    double lost = missed_pct(selection, event->lost_weight),
           unseen = missed_pct(selection, event->kernel_unseen_weight),
           unsampled = missed_pct(selection, event->unsampled_weight - event->unwatched_weight -
                                                 event->throttled_weight),
           throttled = missed_pct(selection, event->throttled_weight);
    if (throttled >= 0.5)
        hp_fix(hp_warn(notes, HP_NOTE_THROTTLED,
                       "%.1f%% was not sampled: the kernel throttled the event, whose samples came "
                       "faster than it allows.",
                       throttled),
               "%s, or raise kernel.perf_event_max_sample_rate",
               is_imported(selection->run) ? "lower perf's rate" : "lower {frequency}");
    if (lost >= 0.5)
        hp_fix(
            hp_warn(notes, HP_NOTE_SAMPLES_LOST,
                    "%.1f%% was lost (%.0f samples): the rings filled faster than they were read.",
                    lost, event->lost_samples * selection->account.missed_share),
            is_imported(selection->run)
                ? "lower perf's rate, enlarge them (`perf record -m 16M`), or use a less busy "
                  "machine"
                : "lower {frequency}, raise `ulimit -l`, or use a less busy machine");
    if (unseen >= NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_KERNEL_UNSEEN,
                       "%.0f%% is kernel time, which was not visible, so the functions that caused "
                       "it show too little.",
                       unseen),
               "run as root or with CAP_PERFMON, or `sudo sysctl kernel.perf_event_paranoid=1`%s",
               strstr(event->name, ":u") ? ", and drop `:u` from the event" : "");
    if (unsampled >= NOTABLE_PCT && selection->account.samples >= FEW_SAMPLES &&
        !lost_its_counter(selection->run))
        hp_fix(hp_warn(notes, HP_NOTE_UNSAMPLED, "%.0f%% was not sampled: %s%s.", unsampled,
                       event->seconds_per_weight
                           ? "threads or processes ended or fell asleep before their "
                             "next sample was due, or a hypervisor held the CPU"
                           : "it came after a thread's last sample",
                       unseen > 0 ? ". Of short processes much of it can be kernel time, which the "
                                    "kernel counts too low for them"
                                  : ""),
               "raise the rate ({frequency=%u})", higher_rate_hz(selection->run));
}

// Without thread times, nothing says when the target spent what no sample holds.
static void warn_of_unplaced_time(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    double missed =
        hp_ratio_pct(event->lost_weight + event->kernel_unseen_weight + event->unsampled_weight,
                     hp_profile_whole_weight(selection->profile, selection->choice.event));
    if (missed >= NOTABLE_PCT)
        hp_fix(hp_warn(notes, HP_NOTE_NOT_BY_TIME,
                       "%.0f%% of the whole run is in no sample, and it is unknown when; shares "
                       "are of what was sampled in the stretch.",
                       missed),
               "leave out {from} and {to} to see the cause");
}

void hp_quality_warn(const struct hp_selection *selection, hp_notes *notes)
{
    const struct hp_event_totals *event = selection->event;
    bool mostly_unseen = missed_pct(selection, event->kernel_unseen_weight + event->lost_weight +
                                                   event->unwatched_weight) > 50 &&
                         hp_selection_cpu_seconds(selection) > 0.1;
    if (selection->account.effective_samples < FEW_SAMPLES && !mostly_unseen &&
        !lost_its_counter(selection->run) && !hp_selection_has_waits(selection))
        warn_of_few_samples(selection, notes);
    if (isnan(selection->account.missed_share))
        warn_of_unplaced_time(selection, notes);
    else if (selection->account.samples || mostly_unseen)
        warn_of_unseen_time(selection, notes);
    hp_warn_of_cut_stacks(selection, notes);
    hp_warn_of_names(selection, notes);
    hp_warn_of_doubts(selection, notes);
}
