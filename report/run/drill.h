// The parts of a report that are there only when asked for.
#ifndef HP_REPORT_RUN_DRILL_H
#define HP_REPORT_RUN_DRILL_H

#include "report/scope.h"

// Whether the call asks for one, or for some of the samples only.
bool hp_drill_is_wanted(const struct hp_call *call);

// Adds "selection", "function", "call_tree" and "by_thread", and narrows "modules", as the call
// asks. `chosen` is from hp_report_choose_functions().
void hp_drill_add(const struct hp_call *call, const struct hp_selection *selection,
                  const struct hp_account *account, const bool *chosen, cJSON *report);

// Adds "selection" alone.
void hp_drill_add_scope(const struct hp_call *call, const struct hp_selection *selection,
                        const struct hp_account *account, cJSON *report);

bool hp_drill_is_by(const struct hp_call *call, const char *rows);

#endif
