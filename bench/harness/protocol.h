// How the driver talks to a worker, which is a fresh process that runs one repetition of one
// benchmark. With --vs the worker may come from another release, so messages only gain keys.
//
// Each request is a JSON line, and has one answer:
//
//     {"do": "list"}                        {"names": [...]}
//     {"do": "start", "name", "index",      {"batches": [...]}, the last of the warm-up
//      "batch_ns", "warmup_ns", "cpu",
//      "counters"}
//     {"do": "measure", "for_ns"}           {"batches": [...]}, at least one
//     {"do": "finish", "step"}              {"items", "bytes", "unoptimised", "loop_cpu_ns",
//                                            "counts", "counted_iterations", "counters_error",
//                                            "body_instructions" if asked to step}
//
// Any answer may instead be {"status": "failed" or "skipped", "reason"}, which is then the last.
#ifndef HP_BENCH_HARNESS_PROTOCOL_H
#define HP_BENCH_HARNESS_PROTOCOL_H

#include "base/json.h"
#include "base/pmu.h"

// Names the socket of a process that is to be a worker.
#define HP_BENCH_WORKER_FD "HOTPROF_BENCH_WORKER_FD"

// Iterations that were timed together, and what they took in all.
struct hp_timed_batch {
    double iterations, wall_ns, cpu_ns, faults;
    double waits, preemptions; // the two kinds of context switch
    double spans;              // times that the timer was started
};

// The wall time without any wait for a CPU, where that can be told from the benchmark's own waits.
double hp_timed_batch_undisturbed_ns(const struct hp_timed_batch *batch);

// Stricter, for means: unless the batch waited, only the time for which it had a CPU.
double hp_timed_batch_own_ns(const struct hp_timed_batch *batch);

void hp_timed_batch_add(struct hp_timed_batch *sum, const struct hp_timed_batch *batch);
HP_NEVER_NULL cJSON *hp_timed_batch_encode(const struct hp_timed_batch *batch);
struct hp_timed_batch hp_timed_batch_decode(const cJSON *json);

// What to count. The caller frees `items`.
HP_NEVER_NULL cJSON *hp_groups_encode(const hp_counter_groups *groups);
hp_counter_groups hp_groups_decode(const cJSON *json);

// What was counted: for each group {"values", "running_seconds", "wanted_seconds"}.
HP_NEVER_NULL cJSON *hp_counts_encode(const hp_counter_groups *groups);

// The descriptor that an environment variable names, or -1. Hides both from our children.
int hp_take_inherited_fd(const char *variable);

#endif
