// The account of what a profile is missing, with the cause and the fix for each part.
#ifndef HP_REPORT_RUN_QUALITY_H
#define HP_REPORT_RUN_QUALITY_H

#include "profile/selection.h"

struct hp_gaps {
    struct hp_gap {
        const char *key, *title;
        double pct; // NaN if it is unknown
    } each[8];
};

struct hp_gaps hp_gaps_of(const struct hp_selection *selection);

void hp_quality_warn(const struct hp_selection *selection, hp_notes *notes);

#endif
