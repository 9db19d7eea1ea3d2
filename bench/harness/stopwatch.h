// Measures the spans between starts and stops. The wall clock is read innermost, so that the rest
// of the work stays out of the time.
#ifndef HP_BENCH_HARNESS_STOPWATCH_H
#define HP_BENCH_HARNESS_STOPWATCH_H

#include <sys/resource.h>

#include "base/bench_link.h"
#include "bench/harness/protocol.h"
#include "sampler/counters.h"

struct hp_stopwatch {
    struct hp_timed_batch total;  // the caller may reset it while stopped
    struct hp_counters *counters; // to run during spans, or NULL
    struct hp_loop_log *log;      // to note spans in, or NULL
    uint32_t pid, benchmark;      // for the log

    uint64_t counter_starts;

    // The rest is private.
    bool running, counting;
    int64_t wall_ns, cpu_ns;
    struct rusage usage;
    struct hp_loop_span *span;
};

// Each does nothing if the stopwatch is in that state already.
void hp_stopwatch_start(struct hp_stopwatch *watch);
void hp_stopwatch_stop(struct hp_stopwatch *watch);

// Stops all but the counters, which cost more to switch than a brief gap adds to them.
void hp_stopwatch_lap(struct hp_stopwatch *watch);

// Stores the counts in `groups`, those of the counters, less what starting and stopping added.
void hp_stopwatch_read_counters(struct hp_stopwatch *watch, hp_counter_groups *groups);

#endif
