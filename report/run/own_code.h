// The part of a report that charges the user's own functions with all that they call.
#ifndef HP_REPORT_RUN_OWN_CODE_H
#define HP_REPORT_RUN_OWN_CODE_H

#include "profile/own_code.h"
#include "report/view.h"

// The library function that a cost's line goes to, without template arguments; or NULL. The caller
// frees it.
char *hp_own_cost_callee(const struct hp_profile *profile, const struct hp_own_cost *cost);

// How many the view shows. A screenful leaves out those that are next to nothing.
size_t hp_own_code_rows(const hp_own_costs *costs, struct hp_view *view);

// Adds "own_code". `selection` may be zero if there are none.
void hp_own_code_add_json(const hp_own_costs *costs, const struct hp_selection *selection,
                          struct hp_view *view, cJSON *object);
void hp_own_code_write(const hp_own_costs *costs, const struct hp_selection *selection,
                       struct hp_view *view);

#endif
