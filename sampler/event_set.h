// The perf events that sample one target, and their rings.
#ifndef HP_SAMPLER_EVENT_SET_H
#define HP_SAMPLER_EVENT_SET_H

#include "sampler/batch.h"
#include "sampler/event_choice.h"
#include "sampler/lineage.h"
#include "sampler/ring.h"
#include "sampler/ring_plan.h"
#include "sampler/target.h"

enum hp_role {
    HP_ROLE_CLOCK, // counts the target's CPU time
    HP_ROLE_SAMPLES,
    HP_ROLE_LEAN_SAMPLES, // stands by to replace HP_ROLE_SAMPLES
    // One of these two may stand by to replace it while tasks are short.
    HP_ROLE_CPU_SAMPLES, // a clock of each CPU, which samples other programs too
    HP_ROLE_FAST_SAMPLES,
    HP_ROLE_AIDS, // samples with next to no stack
    HP_ROLE_BELL, // see sampler/bell.h
    HP_ROLE_SWITCHES,
    HP_ROLE_WAITS,     // samples each context switch, where the kernel may be seen
    HP_ROLE_FEW_WAITS, // stands by to replace that
    HP_ROLE_MAPPINGS,
    HP_ROLE_COUNT,
};

enum hp_scheduling_detail {
    HP_NO_SCHEDULING,
    HP_SWITCHES,
    HP_SWITCHES_AND_WAITS
};

// What may be done about tasks that are shorter than a period. Each includes those before it.
enum hp_short_task_means {
    HP_MISS_SHORT_TASKS,
    HP_CPU_CLOCKS,
    HP_FASTER_RATE
};

enum hp_set_layout {
    HP_ON_THREADS,        // each role on each thread and CPU
    HP_MERGED_ON_THREADS, // the first event reports mappings and switches too, and has no standby
    HP_ON_CPUS,           // each role on each CPU, whatever runs there
};

// The kernel has no id to give for a task that has been reaped, though it still runs for a moment.
#define HP_REAPED_ID UINT32_MAX

struct hp_role_reading {
    uint64_t count, running_ns;
    uint64_t lost;   // 0 before Linux 6.0
    bool is_evicted; // it was pinned and found no counter, so it stopped, and those figures fall
                     // short
};

// One event, as it is opened on each thread and CPU.
struct hp_set_member {
    enum hp_role role;
    uint32_t event; // for samples, its index among the chosen ones
    const char *name;
    bool follows; // it joins the group of the member before it
    struct perf_event_attr attr;
    HP_VEC(int) fds;                // -1 on a CPU that lacks the event
    struct hp_role_reading carried; // is added to what those read
};

struct hp_event_set {
    const struct hp_target *target;
    enum hp_set_layout layout;
    enum hp_scheduling_detail detail;
    struct hp_lineage *lineage;     // by which it is filtered, if it sees more than its target
    struct hp_event_set *successor; // that has taken over
    struct hp_ring_plan plan;
    HP_VEC(struct hp_set_member) members; // by role
    const struct hp_set_member *samples, *waits, *mappings;
    const struct hp_set_member *for_short_tasks; // or NULL
    unsigned rate_hz, fast_rate_hz;
    struct hp_map member_by_id; // plus one; empty if only one event samples
    const hp_event_choices *choices;
    hp_index_vec cpus;
    struct hp_ring *rings; // HP_STREAM_COUNT for each CPU
    hp_pids threads;       // that events were opened on
    hp_pids denied;        // threads of an attachment that we may not watch
    int64_t opened_ns;
};

// Events on a launched program start at its exec; others at hp_event_set_start(). `target` and
// `choices` must outlive the set.
HP_MUST_USE struct hp_error *hp_event_set_open(const struct hp_target *target,
                                               const hp_event_choices *choices, unsigned rate_hz,
                                               enum hp_scheduling_detail detail,
                                               enum hp_short_task_means means,
                                               struct hp_event_set **out);
void hp_event_set_destroy(struct hp_event_set *set);
HP_DEFINE_CLEANUP(hp_event_set, hp_event_set_destroy)

// Opens a filtered set for the same target, which awaits hp_event_set_start().
HP_MUST_USE struct hp_error *hp_event_set_open_successor(const struct hp_event_set *set,
                                                         struct hp_event_set **out);

// Closes the events and rings, and keeps their readings. The set then owns `successor`.
void hp_event_set_retire(struct hp_event_set *set, struct hp_event_set *successor);

void hp_event_set_start(struct hp_event_set *set);
void hp_event_set_stop(const struct hp_event_set *set);
void hp_event_set_enable(const struct hp_event_set *set, enum hp_role role, bool enable);

// Closes the events of a role that has its rings to itself, and with them all inherited copies.
void hp_event_set_close(struct hp_event_set *set, enum hp_role role);

// The stream whose rings take the records of a role.
enum hp_stream hp_event_set_stream(const struct hp_event_set *set, enum hp_role role);

static inline struct hp_ring *hp_event_set_ring(const struct hp_event_set *set, size_t cpu_index,
                                                enum hp_stream stream)
{
    return &set->rings[cpu_index * HP_STREAM_COUNT + stream];
}

// Decodes a record from a ring of `stream`. Returns the member whose layout it has, or NULL if
// it is malformed.
const struct hp_set_member *hp_event_set_decode(const struct hp_event_set *set,
                                                enum hp_stream stream,
                                                const struct perf_event_header *record,
                                                struct hp_event *out);

// The quick way for a context switch; false for any other record.
bool hp_event_set_decode_switch(const struct hp_event_set *set,
                                const struct perf_event_header *record, struct hp_switch *out);

// Summed over threads and CPUs, and with the successor. `event` is 0 for the roles that take no
// samples.
struct hp_role_reading hp_event_set_read(const struct hp_event_set *set, enum hp_role role,
                                         uint32_t event);

#endif
