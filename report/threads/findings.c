#include "report/threads/findings.h"

#include <inttypes.h>

#include "base/clock.h"
#include "report/text/style.h"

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
    size_t workers;
    size_t peers; // the other workers of the busiest one's process
    double peer_seconds;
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
        totals.workers += works;
        totals.peers += is_peer;
        totals.peer_seconds += is_peer ? thread->run_ns / 1e9 : 0;
    }
    return totals;
}

static cJSON *add_finding(cJSON *findings, const char *kind)
{
    cJSON *finding = hp_json_add_object(findings, NULL);
    hp_json_add_string(finding, "kind", kind);
    return finding;
}

static void add_imbalance(const struct totals *totals, cJSON *findings)
{
    double most = totals->busiest->run_ns / 1e9, mean = totals->peer_seconds / totals->peers;
    if (most >= imbalance_ratio * mean)
        hp_json_add_format(add_finding(findings, "imbalance"), "text",
                           "Imbalance: thread %s (%u) ran for %s, and the other %zu of its process "
                           "for %s%s.",
                           totals->busiest->name ? totals->busiest->name : "?",
                           totals->busiest->tid, hp_seconds(most).text, totals->peers,
                           hp_seconds(mean).text, totals->peers > 1 ? " on average" : "");
}

void hp_threads_add_findings(const struct hp_utilisation *utilisation, cJSON *findings)
{
    if (!utilisation->threads.count || utilisation->window_ns < SHORTEST_TELLING_RUN_NS ||
        utilisation->recorded_ns < utilisation->window_ns * 0.95)
        return;
    struct totals totals = add_up(utilisation);
    double cpus = totals.run_seconds / totals.window_seconds;
    if ((totals.run_seconds + totals.preempted_seconds) / totals.window_seconds <
        waiting_below_cpus) {
        hp_json_add_format(add_finding(findings, "waiting"), "text",
                           "Mostly waiting: the program ran for %.1f%% of the time, and was "
                           "otherwise blocked (asleep, or waiting for I/O or a lock). Samples "
                           "cover only the time it ran.",
                           100 * cpus);
        return;
    }
    if (totals.workers > 1)
        hp_json_add_format(add_finding(findings, "parallelism"), "text",
                           "Parallelism: %zu threads kept %.2f of %d CPUs busy.", totals.workers,
                           cpus, (int)utilisation->cpu_count);
    if (totals.peers)
        add_imbalance(&totals, findings);
    if (totals.preempted_seconds >= contention_share * totals.run_seconds)
        hp_json_add_format(add_finding(findings, "preempted"), "text",
                           "Short of CPUs: threads were preempted for %s in all, and ran for %s.",
                           hp_seconds(totals.preempted_seconds).text,
                           hp_seconds(totals.run_seconds).text);
}

void hp_threads_warn_of_loss(const struct hp_utilisation *utilisation, cJSON *warnings)
{
    if (utilisation->lost_events)
        hp_json_add_format(warnings, NULL,
                           "%" PRId64 " context-switch records were lost, so the times of threads "
                           "are too low; samples are not affected. Fix: raise `ulimit -l`, use a "
                           "less busy machine, or do without them (--no-switches).",
                           utilisation->lost_events);
}
