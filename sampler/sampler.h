// Samples a target and hands its events, in time order, to a sink on a thread of its own.
#ifndef HP_SAMPLER_SAMPLER_H
#define HP_SAMPLER_SAMPLER_H

#include "sampler/drain.h"
#include "sampler/unwatched.h"

struct hp_sampler_options {
    const char *events;                   // as hp_events_choose() takes them
    unsigned rate_hz;                     // of each
    enum hp_scheduling_detail scheduling; // the whole system gets no waits
    enum hp_short_task_means short_tasks;
    bool with_frame_chain; // samples also get the chain of frame pointers
    hp_event_choices aids; // to sample as they are, after all others
};

struct hp_sampler {
    hp_event_choices choices;
    uint32_t event_count; // of those, the ones that are no aids
    struct hp_event_set *set;
    bool follows_waits;
    struct hp_drain_counts counts;
    int64_t last_exit_ns; // of a thread; valid once stopped

    // The rest is private.
    const struct hp_target *target;
    unsigned rate_hz;
    hp_notes notes;
    struct hp_unwatched unwatched;
    hp_pids existing; // when it started
    struct hp_poller *poller;
    struct hp_drain *drain;
    struct hp_batch_queue queue;
    struct hp_event_sink sink;
    pthread_t analysis;
    bool analysing;
};

// Call it before hp_target_start(). `target` must outlive the sampler.
HP_MUST_USE struct hp_error *hp_sampler_create(const struct hp_sampler_options *options,
                                               const struct hp_target *target,
                                               struct hp_sampler **out);
void hp_sampler_destroy(struct hp_sampler *sampler);
HP_DEFINE_CLEANUP(hp_sampler, hp_sampler_destroy)

// Turns the events on, unless they await a program's exec, and returns the time. The rings then
// fill, so nothing slow may come before hp_sampler_start().
int64_t hp_sampler_enable(struct hp_sampler *sampler);

// Samples carry their event's index among the choices.
HP_MUST_USE struct hp_error *hp_sampler_start(struct hp_sampler *sampler,
                                              struct hp_event_sink sink);

// Says that nothing above `base` belongs to the thread's stack, or with 0 that this is unknown.
// The kernel copies on past the end of a thread's stack, and this spares us doing so again.
// Safe on any thread.
void hp_sampler_hint_stack_base(struct hp_sampler *sampler, uint32_t tid, uint64_t base);

// Safe on any thread.
void hp_sampler_hurry(struct hp_sampler *sampler, enum hp_haste haste);

// Call it after hp_target_wait(). On return the sink has seen every event.
void hp_sampler_stop(struct hp_sampler *sampler);

// Records of a stream that never reached the sink. Valid once stopped.
uint64_t hp_sampler_lost(const struct hp_sampler *sampler, enum hp_stream stream);

// What one of the choices counted. Valid once stopped.
struct hp_role_reading hp_sampler_read(const struct hp_sampler *sampler, uint32_t event);

// Writes how samples were taken and what they miss to `run` and its profile's events.
void hp_sampler_account(const struct hp_sampler *sampler, struct hp_run *run);

#endif
