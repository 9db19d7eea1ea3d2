// Counting a target's top-down tree.
#ifndef HP_MEASURE_COLLECT_H
#define HP_MEASURE_COLLECT_H

#include "measure/subject.h"

struct hp_collect_options {
    struct hp_subject subject; // without a program or a time limit, it takes 30 s
    int level;
    bool all_metrics; // also those outside the tree, as at the deepest level
    bool by_function; // also a profile, and levels 1 and 2 of its functions and lines
};

// The run is not stored yet. Without a PMU or a model it fails with HP_ERROR_UNSUPPORTED, before it
// touches the target.
HP_MUST_USE struct hp_error *hp_collect(const struct hp_collect_options *options,
                                        struct hp_run **out, struct hp_exit *exit);

#endif
