// Which functions are the user's own, and what each costs with the code of others that it calls.
#ifndef HP_PROFILE_OWN_CODE_H
#define HP_PROFILE_OWN_CODE_H

#include "profile/selection.h"

// Sets `is_own` of every function, by where its source and its module live. Call it when a profile
// is complete.
void hp_profile_mark_own(struct hp_profile *profile);

// Whether nothing in a function's name or source says that it is of a language's own library.
bool hp_function_could_be_own(const struct hp_function *function);

// For each stack, its innermost frame of the user's own. That is HP_NO_FRAME if it has none, or if
// one might be missing. The caller frees it.
HP_NEVER_NULL struct hp_own_call *hp_own_calls(const struct hp_profile *profile);

struct hp_own_cost {
    uint32_t function;
    double weight, self_weight;
    uint32_t frame; // of its costliest line
    double line_weight;
    uint32_t call; // the frame of the library that takes most of that line, or HP_NO_FRAME
    double call_weight;
};

typedef HP_VEC(struct hp_own_cost) hp_own_costs;

// By falling weight. The caller frees `items`.
hp_own_costs hp_own_costs_compute(const struct hp_selection *selection);

#endif
