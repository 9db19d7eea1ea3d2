// A run's findings, each with its share of a selection, and the line that says where samples are
// charged.
#ifndef HP_REPORT_FINDINGS_FINDINGS_H
#define HP_REPORT_FINDINGS_FINDINGS_H

#include "report/scope.h"

struct hp_shown_finding {
    const struct hp_finding *finding;
    double weight;
    uint64_t samples;
    // Its line in the chosen functions, which may be inlined there or call it; or NULL.
    const struct hp_frame *frame;
};

typedef HP_VEC(struct hp_shown_finding) hp_shown_findings;

// Those in the focus's functions or under them, the heaviest first. The caller frees `items`.
hp_shown_findings hp_findings_in(const struct hp_focus *focus);

// Adds "findings". `selection` may be zero if there are none.
void hp_findings_add_json(const hp_shown_findings *findings, const struct hp_selection *selection,
                          struct hp_view *view, cJSON *object);
void hp_findings_write(const hp_shown_findings *findings, const struct hp_selection *selection,
                       struct hp_view *view);

// One sentence on the first, or "". The caller frees it.
HP_NEVER_NULL char *hp_findings_lead(const hp_shown_findings *findings,
                                     const struct hp_selection *selection);

// "attribution", and the same as a line.
void hp_attribution_add_json(const struct hp_selection *selection, cJSON *object);
void hp_attribution_write(const struct hp_selection *selection, struct hp_view *view);

#endif
