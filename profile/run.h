// One measurement: what ran, how it ended, and what was measured.
#ifndef HP_PROFILE_RUN_H
#define HP_PROFILE_RUN_H

#include "profile/benchmarks.h"
#include "profile/findings.h"
#include "profile/memory.h"
#include "profile/utilisation.h"
#include "profile/waits.h"

enum hp_ending {
    HP_ENDING_UNKNOWN,   // imported, or an attached process that went away
    HP_ENDING_EXITED,    // `ending_code` is the exit status
    HP_ENDING_SIGNALLED, // `ending_code` is the signal
    HP_ENDING_TIME_LIMIT,
    HP_ENDING_INTERRUPTED,
};

// A named number that runs can be searched by.
struct hp_metric {
    char *name, *unit;
    double value; // NaN if it was not measured
};

enum {
    HP_RUN_ID_SIZE = 37
};

// One of several recordings of a target. The run's profile holds the samples of all, each timed
// from its own start, and its seconds are the mean of one. So do its waits. Its other tables
// describe the first.
struct hp_repeat {
    double cpu_seconds, wall_seconds;
    double weight;       // all of the first event, sampled or not
    uint32_t thread_end; // it has the profile's threads up to here
    // These are 0 if unknown.
    double peak_bytes;        // resident, of its largest process
    double reference_seconds; // that a fixed piece of work took, before and after it
    double stolen_seconds;    // by a hypervisor, from all CPUs
    double preempted_seconds;
};

typedef HP_VEC(struct hp_repeat) hp_repeats;

extern const struct hp_member hp_repeat_members[];

struct hp_run {
    char id[HP_RUN_ID_SIZE]; // a UUID
    char *kind;              // the command that made it: record, collect, import, bench
    char *command;           // what was measured, for people
    char *process_name;
    int64_t started_ns; // since the epoch
    double wall_seconds;
    double cpu_seconds;                                   // NaN if unknown
    double peak_bytes, reference_seconds, stolen_seconds; // until they are a repeat's
    bool system_wide;
    enum hp_ending ending;
    int ending_code;
    bool labelled; // it has its automatic labels, which describe where it was made
    bool stored;   // it is in the database, where its id finds it

    // How samples were taken; 0 if unknown.
    unsigned rate_hz, stack_bytes;

    // An imported recording has no total to measure its samples against.
    bool unsampled_unknown, kernel_unseen_unknown;

    cJSON *labels;  // an object of strings
    hp_notes notes; // what went wrong while measuring
    HP_VEC(struct hp_metric) metrics;

    // What was measured. Each is NULL or empty if it was not.
    struct hp_profile *profile;
    struct hp_waits *waits; // only with a profile
    struct hp_utilisation *utilisation;
    struct hp_topdown
        *topdown; // each value is also a metric, named PATH or on further cores PMU/PATH
    hp_memory_tables memory;
    hp_findings findings;
    hp_repeats repeats; // none for a single recording
    struct hp_bench_results *benchmarks;
    struct hp_string_table strings; // of the findings, and of tables read from the store
};

// A run with a new id that starts now.
HP_NEVER_NULL struct hp_run *hp_run_create(const char *kind, const char *command,
                                           const char *process_name);
void hp_run_destroy(struct hp_run *run);
HP_DEFINE_CLEANUP(hp_run, hp_run_destroy)

void hp_run_new_id(char id[HP_RUN_ID_SIZE]);
void hp_run_add_metric(struct hp_run *run, const char *name, double value, const char *unit);

static inline bool hp_run_has_samples(const struct hp_run *run)
{
    return run->profile && run->profile->events.count;
}

// Whether a stretch of it can be selected.
bool hp_run_has_times(const struct hp_run *run);

// Of a run with samples: at least one, and repeat `index` of them, which may add up all rows.
size_t hp_run_repeat_count(const struct hp_run *run);
struct hp_repeat hp_run_repeat(const struct hp_run *run, size_t index);

// That repeat's `thread_end` alone.
static inline uint32_t hp_run_thread_end(const struct hp_run *run, size_t index)
{
    return run->repeats.count ? run->repeats.items[index].thread_end : run->profile->threads.count;
}

// The standard deviation of their wall time, or else of their CPU time.
double hp_repeats_deviation(const hp_repeats *repeats, bool of_wall_time);

// Adds a single recording to `run`, which then ends as that one did.
void hp_run_add_repeat(struct hp_run *run, const struct hp_run *next);

enum hp_pairing {
    HP_SEPARATE,
    HP_IN_TURN,  // repeat by repeat
    HP_TOGETHER, // each two repeats at once, on the same CPUs
};

extern const char *const hp_pairing_names[];

// By their labels "pair" and "pairing".
enum hp_pairing hp_runs_pairing(const struct hp_run *a, const struct hp_run *b);

// Whether its program ended by a signal or with a status other than 0, in any repeat.
bool hp_run_failed(const struct hp_run *run);

typedef HP_VEC(struct hp_run *) hp_run_list;

void hp_run_list_deinit(hp_run_list *runs);

// Whether hotprof or topdown-profiler gives runs a label of this name.
bool hp_label_is_automatic(const char *name);

// Whether it is a whole SHA-1 or SHA-256 object name.
bool hp_git_is_hash(const char *text);

#endif
