// Stored runs, as operations use them. The database is the one that the call's `hp_param_db`
// names, else the environment's, else the user's own. Each function opens and closes it.
#ifndef HP_MEASURE_RUNS_H
#define HP_MEASURE_RUNS_H

#include "report/answer.h"
#include "store/filter.h"

extern const struct hp_param hp_param_db, // "db"
    hp_param_no_store,                    // "no_store"
    hp_param_labels,                      // "labels": -L, --label
    hp_param_run;                         // "run": positional RUN; absent means the last

// For operations that make a run.
#define HP_KEEP_PARAMS &hp_param_labels, &hp_param_db, &hp_param_no_store

// For operations that search: "process" (-p), "labels" (-L) and "last" (seconds, default 24h).
extern const struct hp_param hp_param_filter_process, hp_param_filter_labels, hp_param_filter_last;
#define HP_FILTER_PARAMS &hp_param_filter_process, &hp_param_filter_labels, &hp_param_filter_last

// The filter that those three arguments give, where present. It points into `args`.
struct hp_run_filter hp_runs_filter(const cJSON *args);

// Labels a finished run and, unless the call says "no_store", stores it and sets `run->stored`.
// The caller's labels win over those the run has, and those over automatic ones. A run of kind
// "import" gets no label that describes this machine. If storing fails, the run is saved to a file
// and gains a warning that says so; call this before building the report.
void hp_runs_keep(const struct hp_call *call, struct hp_run *run);

// Loads the run with this id or unique prefix. For "last" or NULL, it loads the last stored that
// matches `filter`, which may be NULL and has no bearing on an id. HP_ERROR_NOT_FOUND if there is
// none.
HP_MUST_USE struct hp_error *hp_runs_load(const struct hp_call *call, const char *name,
                                          const struct hp_run_filter *filter, struct hp_run **out);

// As hp_runs_load(), but the run has a profile or the error says that it has none.
HP_MUST_USE struct hp_error *hp_runs_load_profile(const struct hp_call *call, const char *name,
                                                  struct hp_run **out);

// Finding nothing is no error. Call hp_run_list_deinit() afterwards, whether or not it failed.
HP_MUST_USE struct hp_error *hp_runs_find(const struct hp_call *call,
                                          const struct hp_run_filter *filter, hp_run_list *out);

// Adds the keys of a row of `list`: run_id, started_at, process_name, level, duration, labels,
// kind, command and cpu_seconds.
void hp_runs_describe(const struct hp_run *run, cJSON *row);

#endif
