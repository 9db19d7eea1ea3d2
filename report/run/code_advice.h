// Why callers or names are missing, and what would bring them, by the evidence for each module.
#ifndef HP_REPORT_RUN_CODE_ADVICE_H
#define HP_REPORT_RUN_CODE_ADVICE_H

#include "profile/selection.h"

enum {
    HP_NOTABLE_CODE_PCT = 2
};

void hp_warn_of_cut_stacks(const struct hp_selection *selection, hp_notes *notes);
void hp_warn_of_names(const struct hp_selection *selection, hp_notes *notes);

#endif
