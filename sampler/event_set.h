// The perf events that sample one target, and their rings.
#ifndef HP_SAMPLER_EVENT_SET_H
#define HP_SAMPLER_EVENT_SET_H

#include "sampler/batch.h"
#include "sampler/event_choice.h"
#include "sampler/ring.h"
#include "sampler/ring_plan.h"
#include "sampler/target.h"

enum hp_role {
    HP_ROLE_CLOCK, // counts the target's CPU time
    HP_ROLE_SAMPLES,
    HP_ROLE_LEAN_SAMPLES, // stands by to replace HP_ROLE_SAMPLES
    HP_ROLE_SWITCHES,
    HP_ROLE_MAPPINGS,
    HP_ROLE_COUNT,
};

struct hp_event_set {
    struct hp_ring_plan plan;
    struct perf_event_attr attr[HP_ROLE_COUNT];
    hp_index_vec cpus;
    struct hp_ring *rings; // HP_STREAM_COUNT for each CPU
    HP_VEC(int) fds[HP_ROLE_COUNT];
    size_t thread_count;
    int64_t opened_ns;
};

// Events on a launched program start at its exec; others are running on return.
HP_MUST_USE struct hp_error *hp_event_set_open(const struct hp_target *target,
                                               const struct hp_event_choice *choice,
                                               unsigned rate_hz, bool with_switches,
                                               struct hp_event_set **out);
void hp_event_set_destroy(struct hp_event_set *set);
HP_DEFINE_CLEANUP(hp_event_set, hp_event_set_destroy)

void hp_event_set_enable(const struct hp_event_set *set, enum hp_role role, bool enable);

// Decodes a record from a ring of `stream`.
bool hp_event_set_decode(const struct hp_event_set *set, enum hp_stream stream,
                         const struct perf_event_header *record, struct hp_event *out);

// The quick way for a context switch; false for any other record.
bool hp_event_set_decode_switch(const struct perf_event_header *record, struct hp_switch *out);

struct hp_role_reading {
    uint64_t count, running_ns;
    uint64_t lost; // 0 before Linux 6.0
};

// Summed over threads and CPUs.
struct hp_role_reading hp_event_set_read(const struct hp_event_set *set, enum hp_role role);

#endif
