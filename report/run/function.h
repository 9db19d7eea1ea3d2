// One function, or several of one name, with its callers and callees.
#ifndef HP_REPORT_RUN_FUNCTION_H
#define HP_REPORT_RUN_FUNCTION_H

#include "profile/calls.h"
#include "report/scope.h"

// Its identity, definitions and shares.
void hp_function_add_json(const struct hp_focus *focus, const struct hp_calls *calls,
                          cJSON *object);
void hp_function_write(const struct hp_focus *focus, const struct hp_calls *calls,
                       struct hp_view *view);

// The first that the focus has.
uint32_t hp_focus_function(const struct hp_focus *focus);

void hp_edges_add_json(const struct hp_selection *selection, const struct hp_calls *calls,
                       struct hp_view *view, cJSON *object);
void hp_edges_write(const struct hp_selection *selection, const struct hp_calls *calls,
                    bool of_callers, struct hp_view *view);

// `function` may be HP_CALL_TRUNCATED.
const char *hp_function_name(const struct hp_profile *profile, uint32_t function);
void hp_add_function_name(cJSON *row, const struct hp_profile *profile, uint32_t function);

#endif
