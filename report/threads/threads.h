// How each thread used the CPUs. Its JSON is the envelope that perfetto-mcp's
// cpu_utilization_profiler returns: that tool's keys with its arithmetic, and ours beside them.
#ifndef HP_REPORT_THREADS_THREADS_H
#define HP_REPORT_THREADS_THREADS_H

#include "report/answer.h"
#include "report/scope.h"

struct hp_threads_options {
    const char *source;   // as it was named, or NULL for the last run
    const char *process;  // an SQLite GLOB on the process's name; NULL for every thread
    const char *group_by; // "thread" or "process"
    bool with_frequency;
    struct hp_scope stretch; // only its times count
};

// A thread, or the sum of a process's threads.
struct hp_thread_row {
    struct hp_thread_use use;
    size_t threads;
};

typedef HP_VEC(const char *) hp_names;

// For a glob that matches no process that ran: adds a note, and returns the most similar names.
hp_names hp_threads_explain_no_match(const struct hp_utilisation *utilisation, const char *glob,
                                     hp_notes *notes);

struct hp_threads {
    struct hp_answer answer;
    const struct hp_run *run;
    struct hp_threads_options options;
    struct hp_stretch stretch;
    struct hp_utilisation *utilisation; // only what was asked for, the busiest first
    double runtime_ns;                  // of all those threads
    struct hp_map longest_waits;        // as hp_longest_waits() gives them
    bool by_process;
    HP_VEC(struct hp_thread_row) processes;
    bool has_no_match;
    hp_names closest;
};

// `run` has a utilisation. `*out` is a struct hp_threads, and is to be destroyed even after a
// failure.
HP_MUST_USE struct hp_error *hp_threads(const struct hp_run *run,
                                        const struct hp_threads_options *options,
                                        struct hp_answer **out);

// The envelope of a failure.
HP_NEVER_NULL cJSON *hp_threads_failure(const struct hp_threads_options *options,
                                        const struct hp_error *error,
                                        const struct hp_wording *wording);

// trace_processor gives a slice that never ends a length of -1 ns.
static inline double hp_runtime_ns(const struct hp_thread_use *use)
{
    return use->run_ns - use->open_slices;
}

// The answer about threads in each of its formats.
enum {
    HP_SCREENFUL_OF_THREADS = 20
};

void hp_threads_add_json(const void *self, struct hp_view *view, cJSON *envelope);
void hp_threads_write_csv(const cJSON *envelope, FILE *out);
void hp_threads_write_text(const void *self, struct hp_view *view);

#endif
