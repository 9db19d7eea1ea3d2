// The samples that a query looks at, and the account of what they leave out. Every query and export
// reads its samples from a selection: `HP_EACH (sample, selection->samples)`.
#ifndef HP_PROFILE_SELECTION_H
#define HP_PROFILE_SELECTION_H

#include "profile/run.h"

// Beside the profile's events, for a run with waits: the time off a CPU, and that together with
// the first event, which must measure time.
enum {
    HP_CHOOSE_WAIT = INT32_MAX - 1,
    HP_CHOOSE_WALL
};

// Zero chooses all of the first event. The flags must outlive the selection.
struct hp_choice {
    uint32_t event;
    const bool *threads;       // a flag per thread of the profile, or NULL
    const bool *through;       // a flag per function: only stacks that hold one; or NULL
    struct hp_stretch stretch; // a tick belongs to it if it starts there
    bool raw;                  // samples are where they fell, even if they skid
    const bool *processes; // where `threads` are those of whole processes, a flag for each; or NULL
};

struct hp_account {
    uint64_t samples; // these four cover the selected samples
    double weight, truncated_weight, unnamed_weight;
    // All that the target spent in the stretch, sampled or not, on every thread. Shares are of
    // this.
    double whole_weight;
    double seconds_per_weight; // NaN unless the event measures time
    // The share of the event's lost, unseen and unsampled weight that fell in the stretch. NaN if
    // nothing tells; the whole is then what was sampled.
    double missed_share;
    // That weight; but 0 for some threads or stacks, to which none of it can be credited.
    double missed_weight;
    // How many samples of equal weight would be as sure as the selected ones.
    double effective_samples;
};

struct hp_selection {
    const struct hp_run *run;
    const struct hp_profile *profile;
    const struct hp_event_totals *event;
    struct hp_choice choice;
    hp_samples samples; // with their counts and weights within the stretch
    struct hp_account account;
    struct hp_event_totals *own_event; // `event`, if that is none of the profile's
};

static inline bool hp_selection_has_waits(const struct hp_selection *selection)
{
    return selection->choice.event >= HP_CHOOSE_WAIT;
}

// What its weights are, if they are time: "CPU time", "waiting" or "thread time".
const char *hp_selection_time_name(const struct hp_selection *selection);

// `run` has samples, and times unless the stretch is whole.
struct hp_selection hp_select(const struct hp_run *run, struct hp_choice choice);

// The part of a selection whose stacks hold one of `functions`, or with NULL all of it.
struct hp_selection hp_select_through(const struct hp_selection *selection, const bool *functions);

// The samples from inside a benchmark's timed loop, whose CPU time is then the whole.
struct hp_selection hp_select_benchmark(const struct hp_run *run,
                                        const struct hp_bench_result *benchmark);

void hp_selection_deinit(struct hp_selection *selection);

// Of the stretch, and the mean of one repeat. NaN if unknown.
double hp_selection_cpu_seconds(const struct hp_selection *selection);
double hp_selection_wall_seconds(const struct hp_selection *selection);

// A flag per stack: whether it holds one of `functions`, a flag per function. The caller frees it.
HP_NEVER_NULL bool *hp_stacks_through(const struct hp_profile *profile, const bool *functions);

// For each stack, the weight of the selected samples on it or on those that it leads to. The caller
// frees it.
HP_NEVER_NULL double *hp_stack_weights(const struct hp_selection *selection);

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
