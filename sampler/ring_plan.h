// How locked memory is shared out. Each CPU has a ring per stream, so that a flood of samples or
// switches cannot push out a mapping record.
#ifndef HP_SAMPLER_RING_PLAN_H
#define HP_SAMPLER_RING_PLAN_H

#include "profile/event.h"

struct hp_ring_plan {
    size_t ring_bytes[HP_STREAM_COUNT]; // per CPU, without the control page; 0 for an unused stream
    unsigned stack_bytes;               // copied with each sample
    // Where the ring holds only a moment: the smaller copy to change to while samples are being
    // lost. Else 0.
    unsigned lean_stack_bytes;
    // The rings are emptied this often. The kernel also wakes their reader for each `wake_bytes`
    // that it writes, even if those have been read.
    unsigned drain_ms;
    bool timer_suffices; // for samples that keep to the rate
    size_t wake_bytes[HP_STREAM_COUNT];
    unsigned most_drain_threads;
};

// Fits the rings of `cpu_count` CPUs into `allowance_bytes`. Returns false if not even the
// smallest ones fit.
bool hp_ring_plan_make(size_t allowance_bytes, size_t cpu_count, unsigned rate_hz,
                       bool with_switches, struct hp_ring_plan *out);

enum {
    HP_WAIT_STACK_BYTES = 12 << 10,
    HP_UNWOKEN_DRAIN_MS = 10, // where no mapping wakes us
};

// Gives samples of context switches a ring from what the plan leaves, if that is enough.
void hp_ring_plan_add_waits(struct hp_ring_plan *plan, size_t allowance_bytes, size_t cpu_count);

// Likewise for the bell, which then does the waking for mappings.
void hp_ring_plan_add_bell(struct hp_ring_plan *plan, size_t allowance_bytes, size_t cpu_count);

// For rings that take all programs' mappings, which must not each wake us.
void hp_ring_plan_share(struct hp_ring_plan *plan);

// Leaves one ring for all streams.
void hp_ring_plan_merge(struct hp_ring_plan *plan, unsigned rate_hz);

// The stack copy that the planned rings bear at a higher rate.
unsigned hp_ring_plan_stack_at(const struct hp_ring_plan *plan, unsigned rate_hz);

size_t hp_ring_plan_locked_bytes(const struct hp_ring_plan *plan, size_t cpu_count);

#endif
