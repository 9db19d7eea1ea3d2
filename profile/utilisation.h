// How threads spent a window of time, and how fast the CPUs ran; from live records or a trace.
#ifndef HP_PROFILE_UTILISATION_H
#define HP_PROFILE_UTILISATION_H

#include "base/members.h"
#include "base/note.h"
#include "profile/stretch.h"

// What the difference of two times may not exceed, so that sums of them cannot overflow unseen.
#define HP_LATEST_TIME_NS HP_LARGEST_WHOLE

enum {
    HP_NO_PROCESS = -1,
    HP_MOST_CPUS = 8192,
    HP_FINEST_SPAN_NS = 250000,
    // Beyond the one that each thread needs.
    HP_SPARE_SPANS = 1 << 15,
};

struct hp_process_use {
    uint32_t pid;
    const char *name; // NULL if unknown
};

// A thread's time in one state, or in several that together lasted no longer than the resolution.
struct hp_span {
    int64_t start_ns, length_ns;
    int64_t run_ns, preempted_ns, blocked_ns;
    int64_t slices, longest_ns;
};

typedef HP_VEC(struct hp_span) hp_spans;

// One lifetime of a tid.
struct hp_thread_use {
    uint32_t tid;
    int process;      // an index, or HP_NO_PROCESS
    const char *name; // NULL if unknown
    int64_t slices;
    int64_t open_slices; // those of them whose end a trace does not show
    int64_t run_ns, longest_ns;
    int64_t preempted_ns; // taken off a CPU, or not yet on one, while able to run
    int64_t blocked_ns;   // from giving up a CPU until running again
    hp_index_vec cpus;    // empty if they are unknown
    hp_spans spans;       // in order of time
};

struct hp_frequency_use {
    int64_t readings; // 0 for a CPU without any
    int64_t least_khz, greatest_khz;
    double sum_khz;
    double held_khz_ns, held_ns; // each reading holds until the next
    int64_t last_khz, last_ns;
};

struct hp_utilisation {
    int64_t window_ns;
    int64_t recorded_ns; // the part of it in which scheduling was recorded
    int64_t lost_events; // at least
    int64_t cpu_count;
    int64_t resolution_ns;     // of the spans; 0 if there are no times
    int64_t first_recorded_ns; // where in the window scheduling begins
    HP_VEC(struct hp_process_use) processes;
    HP_VEC(struct hp_thread_use) threads;
    HP_VEC(struct hp_frequency_use) frequencies; // by CPU
    struct hp_string_table names;
    size_t span_count; // while they are added
};

extern const struct hp_member hp_utilisation_members[], hp_process_use_members[],
    hp_thread_use_members[], hp_frequency_use_members[];

void hp_utilisation_destroy(struct hp_utilisation *utilisation);
HP_DEFINE_CLEANUP(hp_utilisation, hp_utilisation_destroy)

void hp_thread_use_add_cpu(struct hp_thread_use *thread, unsigned cpu);

// NaN if it ran on CPUs that are unknown.
static inline double hp_thread_use_cpu_count(const struct hp_thread_use *thread)
{
    return thread->slices && !thread->cpus.count ? NAN : thread->cpus.count;
}

// Adds the time from `since_ns` to `until_ns`, if there is any, and returns it.
static inline int64_t hp_add_span(int64_t *sum_ns, int64_t since_ns, int64_t until_ns)
{
    int64_t span_ns = HP_MAX(until_ns - since_ns, 0);
    *sum_ns += HP_MIN(span_ns, HP_LATEST_TIME_NS - *sum_ns);
    return span_ns;
}

// Adds to the thread's totals and spans, coarsening all threads' if they pass their budget.
void hp_utilisation_add(struct hp_utilisation *utilisation, struct hp_thread_use *thread,
                        struct hp_span span);

// A CPU's readings come in time order.
void hp_utilisation_add_frequency(struct hp_utilisation *utilisation, unsigned cpu, int64_t time_ns,
                                  int64_t khz);

void hp_thread_use_deinit(struct hp_thread_use *thread);

// Drops the threads for which the condition is false. That sees each as `thread`.
#define HP_KEEP_THREADS(utilisation, thread, ...)                                                  \
    HP_KEEP(thread, (utilisation)->threads, (__VA_ARGS__) || (hp_thread_use_deinit(thread), false))

// Makes times count from `start_ns`, lets each CPU's last reading hold until `end_ns`, and orders
// the threads by run time.
void hp_utilisation_finish(struct hp_utilisation *utilisation, int64_t start_ns, int64_t end_ns);

// A copy, without spans, that borrows the names. Of a part of the run it has no CPUs and no
// frequencies, and only the threads that lived then.
HP_NEVER_NULL struct hp_utilisation *hp_utilisation_within(const struct hp_utilisation *whole,
                                                           struct hp_stretch stretch);

// Weighted by time.
double hp_frequency_mean_khz(const struct hp_frequency_use *frequency);

// NULL if the thread's process is unknown.
const struct hp_process_use *hp_utilisation_process(const struct hp_utilisation *utilisation,
                                                    const struct hp_thread_use *thread);

// Of all threads but the idle task.
double hp_utilisation_run_seconds(const struct hp_utilisation *utilisation);

// For a recording that lost context-switch records.
void hp_utilisation_warn_of_loss(const struct hp_utilisation *utilisation, hp_notes *notes);

#endif
