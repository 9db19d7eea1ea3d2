// Builds a run's tables from its events, whether they come live or from a file.
#ifndef HP_MEASURE_ASSEMBLY_H
#define HP_MEASURE_ASSEMBLY_H

#include <linux/perf_event.h>

#include "measure/lives.h"
#include "measure/tails.h"
#include "measure/waits/ledger.h"
#include "sampler/memory_counts.h"

struct hp_assembly {
    struct hp_run *run;
    struct hp_builder *builder;
    struct hp_lives lives;
    bool credits_tails; // of the first event, a clock that each thread has for itself
    struct hp_tails tails;
    // On the events' clock. Unless it is set first, the run starts with the first timed event.
    uint64_t start_ns, last_ns;
    HP_VEC(struct hp_memory_source) sources; // by event; one that has none tells nothing of memory

    struct hp_map switch_events; // those that are sampled at context switches

    struct hp_switches *switches; // or NULL
    struct hp_ledger *ledger;     // or NULL
    enum hp_wait_gap wait_gap;
    struct hp_map memory_rows;
    struct hp_map throttled_since; // by counter
};

// Gives `run` an empty profile, which needs its events before their samples come.
struct hp_assembly hp_assembly_of(struct hp_run *run, bool live);

// Says how the samples of the profile's next event are to be read. Call it for each, in order.
void hp_assembly_describe_event(struct hp_assembly *assembly, const struct perf_event_attr *attr,
                                struct hp_memory_source source);

// Gives the run a utilisation too. Threads that were there before count from `since_ns`.
void hp_assembly_follow_threads(struct hp_assembly *assembly, int64_t since_ns, bool knows_cpus);

// Once it follows threads, gives the run waits too. `gap` is why one would have no stack.
void hp_assembly_follow_waits(struct hp_assembly *assembly, enum hp_wait_gap gap);

void hp_assembly_add(struct hp_assembly *assembly, const struct hp_event *event);

// A sample that is no part of the profile, and only adds to the memory counts of its first event.
void hp_assembly_add_memory_aid(struct hp_assembly *assembly, const struct hp_event *event,
                                const struct hp_memory_source *source);

// Completes the tables, up to `end_ns`. Threads' shares are of `window_ns`.
void hp_assembly_finish(struct hp_assembly *assembly, int64_t end_ns, int64_t window_ns);

// After that, and once the events have their totals. `origin` is NULL for live events.
void hp_assembly_find_causes(struct hp_assembly *assembly, const struct hp_origin *origin);

// Call it before the run is destroyed.
void hp_assembly_deinit(struct hp_assembly *assembly);

#endif
