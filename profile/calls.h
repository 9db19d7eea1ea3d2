// Who calls some functions, and what they call.
#ifndef HP_PROFILE_CALLS_H
#define HP_PROFILE_CALLS_H

#include "profile/selection.h"

struct hp_call_edge {
    uint32_t function; // the caller or callee; HP_CALL_TRUNCATED for callers that are unknown
    double weight;     // a sample counts once, however often the call is on its stack
    const struct hp_frame *site; // the caller's position in the heaviest call; may be NULL
    double site_weight;
};

typedef HP_VEC(struct hp_call_edge) hp_call_edges;

struct hp_calls {
    uint64_t self_samples, total_samples;
    double self_weight, total_weight;
    // Heaviest first, without calls among the functions themselves. Callers add up to the total,
    // and so do callees and self, except at the root of a stack and under indirect recursion.
    hp_call_edges callers, callees;
    bool recursive;
};

// `functions` is a flag per function of the profile; together they count as one.
struct hp_calls hp_calls_compute(const struct hp_selection *selection, const bool *functions);
void hp_calls_deinit(struct hp_calls *calls);

#endif
