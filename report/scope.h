// The parameters that say which samples of a run to look at, and how.
#ifndef HP_REPORT_SCOPE_H
#define HP_REPORT_SCOPE_H

#include "profile/selection.h"
#include "report/answer.h"

// Their names are "top", "function", "thread", "of_event" (the flag --event), "module", "by",
// "tree" and "min_pct".
extern const struct hp_param hp_param_top, hp_param_function, hp_param_thread, hp_param_of_event,
    hp_param_module, hp_param_by, hp_param_tree, hp_param_min_pct;

#define HP_REPORT_PARAMS                                                                           \
    &hp_param_function, &hp_param_thread, &hp_param_of_event, &hp_param_module, &hp_param_by,      \
        &hp_param_tree, &hp_param_min_pct, &hp_param_top

bool hp_report_has_profile(const struct hp_run *run);

// The samples that "thread" and "of_event" choose: by default every thread, and the first event
// that has samples. Fails if the run has no profile, or nothing of those names.
HP_MUST_USE struct hp_error *hp_report_select(const struct hp_call *call, const struct hp_run *run,
                                              struct hp_selection *out);
void hp_report_selection_deinit(struct hp_selection *selection);

// Sets `*out` to a flag per function of the profile: whether "function" and "module" choose it;
// or to NULL if the call has neither. Fails, naming near ones, if they choose none or if the
// function's name is ambiguous. The caller frees it.
HP_MUST_USE struct hp_error *hp_report_choose_functions(const struct hp_call *call,
                                                        const struct hp_selection *selection,
                                                        bool **out);

// How many rows "top" allows; without it, `screenful` as text and all otherwise.
size_t hp_report_row_limit(const struct hp_call *call, size_t screenful);

#endif
