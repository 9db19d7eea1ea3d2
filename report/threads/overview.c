#include "report/threads/overview.h"

#include "base/clock.h"
#include "report/figures.h"
#include "report/waits/waits.h"
#include "report/waits/wording.h"

enum {
    SHORTEST_TELLING_RUN_NS = 50 * HP_NS_PER_MS,
    // A thread shares in the work if it ran for this much of what the busiest did.
    LEAST_WORKER_PCT = 5,
};

static const double waiting_below_cpus = 0.5;

static const double imbalance_ratio = 1.5;

static const double contention_share = 0.5; // of the run time

struct totals {
    const struct hp_thread_use *busiest;
    double window_seconds, run_seconds, preempted_seconds;
    size_t workers, lesser; // the second ran too, but less
    double lesser_seconds;
    size_t peers; // the other workers of the busiest one's process
    double peer_seconds;
    size_t leaders; // the workers that are the main thread of a process
};

static struct totals add_up(const struct hp_utilisation *utilisation)
{
    struct totals totals = {.busiest = utilisation->threads.items,
                            .window_seconds = utilisation->window_ns / 1e9,
                            .run_seconds = hp_utilisation_run_seconds(utilisation)};
    HP_EACH (thread, utilisation->threads) {
        bool works = 100.0 * thread->run_ns >= (double)LEAST_WORKER_PCT * totals.busiest->run_ns;
        bool is_peer =
            works && thread != totals.busiest && thread->process == totals.busiest->process;
        totals.preempted_seconds += thread->preempted_ns / 1e9;
        const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
        totals.workers += works;
        totals.lesser += !works && thread->run_ns;
        totals.lesser_seconds += works ? 0 : thread->run_ns / 1e9;
        totals.leaders += works && process && process->pid == thread->tid;
        totals.peers += is_peer;
        totals.peer_seconds += is_peer ? thread->run_ns / 1e9 : 0;
    }
    return totals;
}

hp_thread_remarks hp_thread_remarks_of(const struct hp_utilisation *utilisation)
{
    hp_thread_remarks findings = {0};
    if (!utilisation->threads.count || utilisation->window_ns < SHORTEST_TELLING_RUN_NS ||
        utilisation->recorded_ns < utilisation->window_ns * 0.95)
        return findings;
    struct totals totals = add_up(utilisation);
    double cpus = totals.run_seconds / totals.window_seconds;
    if ((totals.run_seconds + totals.preempted_seconds) / totals.window_seconds <
        waiting_below_cpus) {
        HP_PUSH(findings,
                {"waiting", hp_format("Mostly waiting: the program ran for %.1f%% of the time, and "
                                      "was otherwise blocked (asleep, or waiting for I/O or a "
                                      "lock). Samples cover only the time it ran.",
                                      100 * cpus)});
        return findings;
    }
    HP_AUTO_FREE char *others = totals.lesser_seconds * 100 > totals.run_seconds * LEAST_WORKER_PCT
                                    ? hp_format(", with %zu that ran less,", totals.lesser)
                                    : hp_strdup("");
    if (totals.workers > 1)
        HP_PUSH(findings,
                {"parallelism",
                 hp_format("Parallelism: %zu %s%s kept %.2f of %d CPUs busy.", totals.workers,
                           totals.leaders == totals.workers ? "processes" : "threads", others, cpus,
                           (int)utilisation->cpu_count)});
    if (!totals.busiest)
        return findings;
    double most = totals.busiest->run_ns / 1e9,
           mean = totals.peer_seconds / HP_MAX(totals.peers, 1);
    if (totals.peers && most >= imbalance_ratio * mean)
        HP_PUSH(
            findings,
            {"imbalance",
             hp_format(
                 "Imbalance: thread %s (%u) ran for %s, and the other %zu of its process for %s%s.",
                 totals.busiest->name ? totals.busiest->name : "?", totals.busiest->tid,
                 hp_seconds(most).text, totals.peers, hp_seconds(mean).text,
                 totals.peers > 1 ? " on average" : "")});
    if (totals.preempted_seconds >= contention_share * totals.run_seconds)
        HP_PUSH(findings,
                {"preempted",
                 hp_format("Short of CPUs: threads were preempted for %s in all, and ran for %s.",
                           hp_seconds(totals.preempted_seconds).text,
                           hp_seconds(totals.run_seconds).text)});
    return findings;
}

void hp_thread_remarks_deinit(hp_thread_remarks *findings)
{
    HP_EACH (finding, *findings)
        free(finding->text);
    free(findings->items);
}

// They speak of one program.
static hp_thread_remarks findings_of(const struct hp_run *run,
                                     const struct hp_utilisation *utilisation)
{
    bool is_partial =
        hp_run_has_samples(run) && run->profile->events.items[0].unwatched_weight *
                                           run->profile->events.items[0].seconds_per_weight >
                                       run->cpu_seconds / 4;
    hp_thread_remarks remarks =
        run->system_wide || is_partial ? (hp_thread_remarks){0} : hp_thread_remarks_of(utilisation);
    // Waits say more of these.
    HP_KEEP(remark, remarks,
            !run->waits ||
                (!hp_equal(remark->kind, "waiting") && !hp_equal(remark->kind, "preempted")) ||
                (free(remark->text), false));
    return remarks;
}

static void add_thread(const struct hp_utilisation *utilisation, const struct hp_thread_use *thread,
                       cJSON *row)
{
    const struct hp_process_use *process = hp_utilisation_process(utilisation, thread);
    hp_json_add_string(row, "name", thread->name);
    hp_json_add_number(row, "tid", thread->tid);
    hp_json_add_number(row, "pid", process ? process->pid : NAN);
    hp_json_add_string(row, "process", process ? process->name : NULL);
    hp_json_add_bool(row, "is_main", process && process->pid == thread->tid);
    hp_json_add_number(row, "run_seconds", thread->run_ns / 1e9);
    hp_json_add_rounded(row, "cpu_pct", 100.0 * thread->run_ns / utilisation->window_ns,
                        HP_PCT_DECIMALS);
    hp_json_add_number(row, "cpus_used", hp_thread_use_cpu_count(thread));
    hp_json_add_number(row, "times_scheduled", thread->slices);
    hp_json_add_rounded(row, "mean_slice_seconds",
                        thread->run_ns / 1e9 / (thread->slices - thread->open_slices), 9);
    hp_json_add_number(row, "longest_slice_seconds", thread->longest_ns / 1e9);
    hp_json_add_number(row, "preempted_seconds", thread->preempted_ns / 1e9);
    hp_json_add_number(row, "blocked_seconds", thread->blocked_ns / 1e9);
}

static void add_frequencies(const struct hp_utilisation *utilisation, cJSON *section)
{
    cJSON *rows =
        hp_json_add(section, "frequency",
                    utilisation->frequencies.count ? cJSON_CreateArray() : cJSON_CreateNull());
    HP_EACH (frequency, utilisation->frequencies) {
        if (!frequency->readings)
            continue;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_number(row, "cpu", frequency - utilisation->frequencies.items);
        hp_json_add_rounded(row, "mean_khz", hp_frequency_mean_khz(frequency), 0);
        hp_json_add_number(row, "least_khz", frequency->least_khz);
        hp_json_add_number(row, "greatest_khz", frequency->greatest_khz);
    }
}

static size_t count_threads(const struct hp_utilisation *utilisation)
{
    size_t count = 0;
    HP_EACH (thread, utilisation->threads)
        count += thread->tid != 0;
    return count;
}

static double parallelism(const struct hp_utilisation *utilisation)
{
    return hp_utilisation_run_seconds(utilisation) * 1e9 / utilisation->recorded_ns;
}

void hp_utilisation_add_json(const struct hp_run *run, const struct hp_utilisation *utilisation,
                             const struct hp_wait_summary *waits, const struct hp_view *view,
                             cJSON *section)
{
    hp_json_add_number(section, "window_seconds", utilisation->window_ns / 1e9);
    hp_json_add_number(section, "recorded_seconds", utilisation->recorded_ns / 1e9);
    hp_json_add_number(section, "run_seconds", hp_utilisation_run_seconds(utilisation));
    hp_json_add_rounded(section, "parallelism", parallelism(utilisation), HP_PCT_DECIMALS);
    hp_json_add_number(section, "cpu_count", utilisation->cpu_count);
    hp_json_add_number(section, "lost_records", utilisation->lost_events);
    HP_SCOPED(hp_thread_remarks_deinit) hp_thread_remarks findings = findings_of(run, utilisation);
    char *verdict = hp_waits_matter(waits) ? hp_waits_verdict(run, waits) : NULL;
    if (verdict)
        HP_PUSH(findings,
                {waits->limit == HP_LIMITED_BY_WAITING ? "waiting" : "preempted", verdict});
    cJSON *rows = hp_json_add_array(section, "findings");
    HP_EACH (finding, findings) {
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, "kind", finding->kind);
        hp_json_add_string(row, "text", finding->text);
    }
    rows = hp_json_add_array(section, "threads");
    size_t room = hp_view_wanted(view, SIZE_MAX, SIZE_MAX);
    HP_EACH (thread, utilisation->threads)
        if (thread->tid && room && room--)
            add_thread(utilisation, thread, hp_json_add_object(rows, NULL));
    hp_json_add_number(section, "thread_count", count_threads(utilisation));
    add_frequencies(utilisation, section);
}

void hp_utilisation_write(const struct hp_run *run, const struct hp_utilisation *utilisation,
                          struct hp_view *view)
{
    if (!run->profile)
        hp_advise(
            view, HP_INK_PLAIN, "\n%zu threads kept %.2f of %d CPUs busy; {threads} lists them.\n",
            count_threads(utilisation), parallelism(utilisation), (int)utilisation->cpu_count);
    HP_SCOPED(hp_thread_remarks_deinit) hp_thread_remarks findings = findings_of(run, utilisation);
    if (findings.count)
        hp_print(view, "\n");
    HP_EACH (finding, findings)
        hp_write_wrapped(view, "", "%s", finding->text);
}
