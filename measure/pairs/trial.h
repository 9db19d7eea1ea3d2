// One recording of a shell command, made by a process of its own. Two can then run at once, and
// the program starts as a copy of a small process, so that its peak memory is its own.
#ifndef HP_MEASURE_PAIRS_TRIAL_H
#define HP_MEASURE_PAIRS_TRIAL_H

#include "measure/pipeline.h"
#include "measure/subject.h"

struct hp_trial_options {
    const char *command;
    struct hp_launch_options launch; // without `argv` and descriptors
    struct hp_pipeline_options pipeline;
    const char *input_path; // or NULL for none
    bool shows_output;
};

// What a trial came to.
struct hp_trial_result {
    struct hp_repeat figures;
    struct hp_exit exit;
    uint64_t output_hash;
    off_t offset; // of its run in the spool
    size_t size;
};

// `spool_fd` is an empty file that is open for appending, and keeps the runs.
// Runs `count` trials, one or two, at once. A signal that asks us to stop is passed on to them.
HP_MUST_USE struct hp_error *hp_trials_run(const struct hp_trial_options *options, size_t count,
                                           int spool_fd, struct hp_trial_result *out);

HP_MUST_USE struct hp_error *hp_trial_load(int spool_fd, const struct hp_trial_result *result,
                                           struct hp_run **out);

#endif
