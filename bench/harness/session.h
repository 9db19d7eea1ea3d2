// The driver's state: what there is to measure, and what has been measured.
#ifndef HP_BENCH_HARNESS_SESSION_H
#define HP_BENCH_HARNESS_SESSION_H

#include "base/estimate.h"
#include "bench/harness/counting.h"
#include "bench/harness/options.h"
#include "bench/harness/process.h"
#include "bench/harness/protocol.h"

enum hp_side {
    HP_SIDE_OURS,
    HP_SIDE_OTHER, // the build that --vs names
    HP_SIDES
};

// One benchmark in one build.
struct hp_series {
    struct hp_failure failure;
    struct hp_timed_batch total;
    double loop_cpu_ns; // with warm-up
    // Times of one iteration.
    hp_numbers batch_ns;
    double fastest_ns;
    hp_numbers repetition_ns, repetition_cpu_ns, repetition_iterations;
    hp_numbers repetition_own_ns; // means, as hp_timed_batch_own_ns()
    double items, bytes;
    bool unoptimised;
    bool has_body; // stepping through the loop showed that each iteration does something
    struct hp_count_totals counts;
    char *counters_error;
};

struct hp_trial {
    char *name;
    struct hp_series series[HP_SIDES];
    hp_numbers log_ratios;              // ours over the other's, one for each repetition
    hp_numbers paired_own_ns[HP_SIDES]; // of those repetitions
    double spent_seconds;

    // How much of each turn goes to refilling the caches after the other build's, and by what
    // factor each repetition since that was set has still been slower than alone.
    double lead_in_ns;
    hp_numbers crowding;
};

struct hp_session {
    const struct hp_bench_options *options;
    struct hp_worker_program programs[HP_SIDES];
    char **arguments;
    HP_VEC(struct hp_trial) trials;
    struct hp_counting_plan counting;
    double empty_loop_ns, clock_read_ns; // the least that each costs here
};

// Finds the benchmarks that the options ask for. Call hp_session_deinit() even if it fails.
HP_MUST_USE struct hp_error *hp_session_init(struct hp_session *session,
                                             const struct hp_bench_options *options,
                                             int loop_log_fd);
void hp_session_deinit(struct hp_session *session);

#endif
