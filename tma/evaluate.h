// From counts to the values of metrics.
#ifndef HP_TMA_EVALUATE_H
#define HP_TMA_EVALUATE_H

#include "tma/binding.h"

// What one group counted.
struct hp_tma_tally {
    struct hp_tma_set events;
    double counts[HP_TMA_MOST_EVENTS]; // by event, scaled to the whole time
    double share;                      // of that time for which it was counted
};

struct hp_tma_readings {
    HP_VEC(struct hp_tma_tally) tallies; // without groups that never ran
    double constants[HP_TMA_CONSTANT_COUNT];
};

struct hp_tma_value {
    double value;                // in the metric's unit, or NaN
    struct hp_tma_lack missing;  // why it is NaN; if there is none, it divides by zero
    struct hp_tma_lack replaced; // what a fallback stood in for
    bool assumes_latency;        // it uses a typical latency, not a measured one
    double share;                // the least of the tallies that it uses
};

// Takes as much of a formula as it can from one tally, so that a ratio's counts cover the same
// stretches of time.
struct hp_tma_value hp_tma_evaluate(struct hp_tma_binding *binding,
                                    const struct hp_tma_readings *readings,
                                    const struct hp_tma_metric *metric);

// 1 if the metric is over its threshold, 0 if not; NaN if it has none or the values do not tell.
// `values` has one for each metric of the model, NaN where it is not known.
double hp_tma_over_threshold(const struct hp_tma_model *model, const double *values,
                             const struct hp_tma_metric *metric);

#endif
