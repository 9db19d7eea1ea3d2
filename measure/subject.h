// What every live measurement is given: its target, and whom to tell how it goes.
#ifndef HP_MEASURE_SUBJECT_H
#define HP_MEASURE_SUBJECT_H

#include "base/progress.h"
#include "sampler/target.h"

struct hp_subject {
    struct hp_target_options target;
    const char *run_id; // for the new run, or NULL for a fresh one
    struct hp_progress progress;
};

// How the target ended, beyond what its run says.
struct hp_exit {
    int status;       // as a shell gives it for a launched program; else 0
    bool interrupted; // a signal asked us to stop
};

HP_NEVER_NULL struct hp_run *hp_subject_new_run(const struct hp_subject *subject, const char *kind,
                                                const struct hp_target *target);

// Starts the target, and tells the progress of a launched one's pid.
HP_MUST_USE struct hp_error *hp_subject_start(const struct hp_subject *subject,
                                              struct hp_target *target);

#endif
