// Levels 1 and 2 of a piece of code, from the samples of each event that fell in it. They stand for
// counts, which go through the model's own formulas.
#ifndef HP_TMA_SAMPLED_H
#define HP_TMA_SAMPLED_H

#include "base/topdown.h"
#include "tma/model.h"

enum {
    HP_TMA_SAMPLED_LEVEL = 2
};

struct hp_tma_estimate {
    const struct hp_tma_metric *metric;
    double value;       // NaN if the samples leave it open
    double low, high;   // its 99% interval
    bool is_unreliable; // all of that is out of range, or above its parent's
};

typedef HP_VEC(struct hp_tma_estimate) hp_tma_estimates;

struct hp_tma_estimator;

// For those of `sources` that are of `pmu`, of which there is one. They must outlive it.
HP_MUST_USE struct hp_error *hp_tma_estimator_create(const hp_topdown_sources *sources,
                                                     const char *pmu,
                                                     struct hp_tma_estimator **out);
void hp_tma_estimator_destroy(struct hp_tma_estimator *estimator);
HP_DEFINE_CLEANUP(hp_tma_estimator, hp_tma_estimator_destroy)

// `samples` has a count for each source, and the code ran for about `seconds`. The nodes come depth
// first, and last as long as the estimator. The caller frees `items`.
hp_tma_estimates hp_tma_estimate(struct hp_tma_estimator *estimator, const double *samples,
                                 double seconds);

// NULL if it is absent or has no value.
const struct hp_tma_estimate *hp_tma_estimate_named(const hp_tma_estimates *nodes,
                                                    const char *name);

#endif
