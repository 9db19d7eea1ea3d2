// The report on a run, whether it was just recorded or comes from elsewhere.
#ifndef HP_REPORT_RUN_REPORT_H
#define HP_REPORT_RUN_REPORT_H

#include "report/answer.h"
#include "report/scope.h"

// Fills the object `report`. Follows those of HP_REPORT_PARAMS that the call has. With "function"
// the report has "function": {name, ..., "callers": [...], "callees": [...]}, with "tree" it has
// "call_tree", and with "by" of "thread" it has "by_thread"; docs/reports.md lists the keys.
HP_MUST_USE struct hp_error *hp_report_build(const struct hp_call *call, const struct hp_run *run,
                                             cJSON *report);

// For a result with that report as its data, and the run.
hp_renderer hp_report_write_text, hp_report_write_csv, hp_report_write_folded,
    hp_report_write_pprof;

// For any result with a run, which need not have a profile.
hp_renderer hp_report_write_html;

#define HP_REPORT_RENDERERS                                                                        \
    [HP_FORMAT_TEXT] = hp_report_write_text, [HP_FORMAT_CSV] = hp_report_write_csv,                \
    [HP_FORMAT_FOLDED] = hp_report_write_folded, [HP_FORMAT_PPROF] = hp_report_write_pprof,        \
    [HP_FORMAT_HTML] = hp_report_write_html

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

// Sections describe the whole run, so the text on one function leaves them out. One whose data
// narrows to that function also declares its text with HP_REGISTER(hp_function_section, ...).
struct hp_function_section {
    void (*write_text)(const struct hp_view *view, FILE *out);
};

HP_DECLARE_REGISTRY(hp_function_section)

// The CSV of a run without a profile, whose report has `key`.
struct hp_section_table {
    const char *key;
    hp_renderer *write_csv;
};

HP_DECLARE_REGISTRY(hp_section_table)

#endif
