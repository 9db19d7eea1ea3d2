// How threads spent a window of time, and how fast the CPUs ran; from live records or a trace.
#ifndef HP_PROFILE_UTILISATION_H
#define HP_PROFILE_UTILISATION_H

#include "base/error.h"
#include "profile/run.h"

#define HP_UTILISATION_SECTION "threads"

// What the difference of two times may not exceed, so that sums of them cannot overflow unseen.
#define HP_LATEST_TIME_NS (1LL << 62)

enum {
    HP_NO_PROCESS = -1,
    HP_MOST_CPUS = 8192,
};

struct hp_process_use {
    uint32_t pid;
    const char *name; // NULL if unknown
};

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
    hp_index_vec cpus;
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
    HP_VEC(struct hp_process_use) processes;
    HP_VEC(struct hp_thread_use) threads;
    HP_VEC(struct hp_frequency_use) frequencies; // by CPU
    struct hp_string_table names;
};

void hp_utilisation_destroy(struct hp_utilisation *utilisation);
HP_DEFINE_CLEANUP(hp_utilisation, hp_utilisation_destroy)

void hp_thread_use_add_cpu(struct hp_thread_use *thread, unsigned cpu);

// Adds the time from `since_ns` to `until_ns`, if there is any, and returns it.
static inline int64_t hp_add_span(int64_t *sum_ns, int64_t since_ns, int64_t until_ns)
{
    int64_t span_ns = HP_MAX(until_ns - since_ns, 0);
    *sum_ns += HP_MIN(span_ns, HP_LATEST_TIME_NS - *sum_ns);
    return span_ns;
}

static inline void hp_thread_use_add_run(struct hp_thread_use *thread, int64_t since_ns,
                                         int64_t until_ns)
{
    int64_t slice_ns = hp_add_span(&thread->run_ns, since_ns, until_ns);
    thread->longest_ns = HP_MAX(thread->longest_ns, slice_ns);
}

// A CPU's readings come in time order.
void hp_utilisation_add_frequency(struct hp_utilisation *utilisation, unsigned cpu, int64_t time_ns,
                                  int64_t khz);

// Lets each CPU's last reading hold until `end_ns`, and orders the threads by run time.
void hp_utilisation_finish(struct hp_utilisation *utilisation, int64_t end_ns);

// Weighted by time.
double hp_frequency_mean_khz(const struct hp_frequency_use *frequency);

// NULL if the thread's process is unknown.
const struct hp_process_use *hp_utilisation_process(const struct hp_utilisation *utilisation,
                                                    const struct hp_thread_use *thread);

// Of all threads but the idle task.
double hp_utilisation_run_seconds(const struct hp_utilisation *utilisation);

// To and from the run's section. Loading gives NULL if it has none.
void hp_utilisation_save(const struct hp_utilisation *utilisation, struct hp_run *run);
struct hp_utilisation *hp_utilisation_load(const struct hp_run *run);

#endif
