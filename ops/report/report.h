// The report on a run with a profile, whether it was just recorded or comes from elsewhere.
#ifndef HP_OPS_REPORT_REPORT_H
#define HP_OPS_REPORT_REPORT_H

#include "ops/op.h"

extern const struct hp_param hp_param_top;

// Fills the object `report`.
HP_MUST_USE struct hp_error *hp_report_build(const struct hp_call *call, const struct hp_run *run,
                                             cJSON *report);

// For a result with that report as its data, and the run.
hp_renderer hp_report_write_text, hp_report_write_folded;

#define HP_REPORT_RENDERERS                                                                        \
    [HP_FORMAT_TEXT] = hp_report_write_text, [HP_FORMAT_FOLDED] = hp_report_write_folded

// A part of the report for one of the run's sections. Declare it with
// HP_REGISTER(hp_report_section, ...). Both functions do nothing if the run lacks their data.
struct hp_report_section {
    int order;
    void (*add_json)(const struct hp_call *call, const struct hp_run *run, cJSON *report);
    void (*write_text)(const struct hp_view *view, FILE *out); // starts with a blank line
};

HP_DECLARE_REGISTRY(hp_report_section)

typedef HP_VEC(const struct hp_report_section *) hp_report_section_list;

// The caller frees `items`.
hp_report_section_list hp_report_sections_in_order(void);

#endif
