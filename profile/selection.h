// The samples that a query looks at, and the account of what they leave out.
#ifndef HP_PROFILE_SELECTION_H
#define HP_PROFILE_SELECTION_H

#include "profile/profile.h"

struct hp_selection {
    const struct hp_profile *profile;
    uint32_t event;
    const bool *threads; // a flag per thread of the profile; NULL selects all
    const bool *stacks;  // likewise per stack
};

static inline bool hp_selection_has(const struct hp_selection *selection,
                                    const struct hp_sample *sample)
{
    return sample->event == selection->event &&
           (!selection->threads || selection->threads[sample->thread]) &&
           (!selection->stacks || selection->stacks[sample->stack]);
}

// A flag per stack: whether it holds one of `functions`, a flag per function. The caller frees it.
HP_NEVER_NULL bool *hp_stacks_through(const struct hp_profile *profile, const bool *functions);

// For each stack, the weight of the selected samples on it or on those that it leads to. The caller
// frees it.
HP_NEVER_NULL double *hp_stack_weights(const struct hp_selection *selection);

// The weight that the target spent in no sample; 0 for a selection of some threads or stacks, to
// which none of it can be credited.
double hp_selection_missed_weight(const struct hp_selection *selection);

struct hp_account {
    uint64_t samples; // these four cover the selected samples
    double weight, truncated_weight, unnamed_weight;
    // All that the target spent, sampled or not, on every thread. Shares are shares of this.
    double whole_weight;
    double seconds_per_weight; // NaN unless the event measures time
};

struct hp_account hp_selection_account(const struct hp_selection *selection);

static inline double hp_account_pct(const struct hp_account *account, double weight)
{
    return account->whole_weight > 0 ? 100 * weight / account->whole_weight : 0;
}

// Adds to the sum kept under a key, and returns the sum.
static inline uint64_t hp_weights_add(struct hp_map *sums, uint64_t a, uint64_t b, uint64_t weight)
{
    uint64_t known = hp_map_get(sums, a, b), sum = (known ? known : 1) + weight;
    hp_map_put(sums, a, b, sum);
    return sum - 1;
}

// The innermost location of a sample's stack, and the innermost function there.
const struct hp_location *hp_sample_location(const struct hp_profile *profile,
                                             const struct hp_sample *sample);
const struct hp_function *hp_sample_function(const struct hp_profile *profile,
                                             const struct hp_sample *sample);

#endif
