// Why callers or names are missing, and what would bring them, by the evidence for each module.
#ifndef HP_REPORT_RUN_CODE_ADVICE_H
#define HP_REPORT_RUN_CODE_ADVICE_H

#include "profile/selection.h"

enum {
    HP_NOTABLE_CODE_PCT = 2
};

// Plain text; the fix may be NULL.
struct hp_advice {
    const char *cause, *fix;
};

// For a module whose file or mapping is missing.
struct hp_advice hp_gap_advice(const struct hp_run *run, const struct hp_module *module);

// The share of the stacks that hold one of `functions`, a flag per function.
static inline double hp_pct_through(const struct hp_selection *selection, const bool *functions)
{
    HP_AUTO_FREE bool *through = hp_stacks_through(selection->profile, functions);
    double weight = 0;
    HP_EACH (sample, selection->samples)
        weight += through[sample->stack] ? sample->weight : 0;
    return hp_account_pct(&selection->account, weight);
}

void hp_warn_of_cut_stacks(const struct hp_selection *selection, hp_notes *notes);
void hp_warn_of_names(const struct hp_selection *selection, hp_notes *notes);

#endif
