// Records two commands in pairs, until their difference is known well enough.
#ifndef HP_MEASURE_PAIRS_PAIRS_H
#define HP_MEASURE_PAIRS_PAIRS_H

#include "measure/pairs/trial.h"

struct hp_pairs_options {
    const char *commands[2];       // A and B, for a shell
    const char *prepare;           // runs unmeasured before each, or NULL
    struct hp_trial_options trial; // for both, but for its command
    bool together;
    double precision_pct, most_seconds;
    const char *run_id; // for B, or NULL
    struct hp_progress progress;
};

// The runs have as many repeats, and the labels that hp_runs_pairing() reads. They are not stored
// yet.
HP_MUST_USE struct hp_error *hp_record_pairs(const struct hp_pairs_options *options,
                                             struct hp_run **a, struct hp_run **b);

#endif
