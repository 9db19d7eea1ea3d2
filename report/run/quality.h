// The account of what a profile is missing, with the cause and the fix for each part.
#ifndef HP_REPORT_RUN_QUALITY_H
#define HP_REPORT_RUN_QUALITY_H

#include "profile/run.h"
#include "profile/selection.h"

// Adds "quality" and "warnings" to `report`.
void hp_quality_add(const struct hp_run *run, const struct hp_selection *selection,
                    const struct hp_account *account, cJSON *report);

#endif
