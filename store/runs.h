// Stored runs as both fronts ask for them. Each function opens the database, which is as
// hp_store_open() takes it, and closes it.
#ifndef HP_STORE_RUNS_H
#define HP_STORE_RUNS_H

#include "base/param.h"
#include "profile/run.h"
#include "store/filter.h"

extern const struct hp_param hp_param_db, hp_param_run;
extern const struct hp_param hp_param_filter_process, hp_param_filter_labels, hp_param_filter_last;
#define HP_FILTER_PARAMS &hp_param_filter_process, &hp_param_filter_labels, &hp_param_filter_last

extern const struct hp_param hp_param_limit;

// The filter that those three arguments give, where present.
struct hp_run_filter hp_runs_filter(const struct hp_call *call);

// Loads the run with this id or unique prefix. For "last" or NULL, it loads the last stored that
// matches `filter`, which has no bearing on an id.
HP_MUST_USE struct hp_error *hp_runs_load(const char *database, const char *name,
                                          struct hp_run_filter filter, struct hp_run **out);

// The call's "run"; by default the last with samples.
HP_MUST_USE struct hp_error *hp_runs_load_named(const struct hp_call *call, struct hp_run **out);

// The call's "run_a" or else the newest with "label_a", and likewise B.
extern const struct hp_param hp_param_run_a, hp_param_run_b, hp_param_label_a, hp_param_label_b;
HP_MUST_USE struct hp_error *hp_runs_load_pair(const struct hp_call *call, struct hp_run **a,
                                               struct hp_run **b);

// The run of this name, or without one the newest top-down run that matches; then `*out` stays NULL
// if there is none.
HP_MUST_USE struct hp_error *hp_runs_load_topdown(const char *database, const char *name,
                                                  struct hp_run_filter filter, struct hp_run **out);

// Appends every run, whole and oldest first. Deinitialise `*out` whether or not it failed.
HP_MUST_USE struct hp_error *hp_runs_load_all(const char *database, hp_run_list *out);

// As hp_store_find().
HP_MUST_USE struct hp_error *hp_runs_find(const char *database, struct hp_run_filter filter,
                                          hp_run_list *out);

// Fails if a result that was written to `path` would take the place of the database.
HP_MUST_USE struct hp_error *hp_runs_spare_database(const char *database, const char *path);

#endif
