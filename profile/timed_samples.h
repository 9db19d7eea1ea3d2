// A selection's samples one moment at a time, for views with an axis of time.
#ifndef HP_PROFILE_TIMED_SAMPLES_H
#define HP_PROFILE_TIMED_SAMPLES_H

#include "profile/selection.h"

struct hp_timed_sample {
    struct hp_sample sample; // with the count and the weight of this moment
    // Whole ticks, cut to the stretch. Both are 0 in a run without times.
    int64_t start_ns, length_ns;
    bool is_wait;
    bool is_selected; // its thread and its stack are among those chosen
};

typedef HP_VEC(struct hp_timed_sample) hp_timed_samples;

// All of the selection's event in its stretch, by thread and then by time. The caller frees
// `items`.
hp_timed_samples hp_timed_samples_of(const struct hp_selection *selection);

#endif
