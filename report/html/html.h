// One self-contained HTML page, which makes no request. For a single run, with a profile or
// without, use the renderer hp_report_write_html (report/run/report.h).
#ifndef HP_REPORT_HTML_HTML_H
#define HP_REPORT_HTML_HTML_H

#include "profile/selection.h"
#include "report/answer.h"

// Draws each part that `report` has, and a flame graph of `selection` unless that is NULL.
void hp_html_write_run(const cJSON *report, const struct hp_selection *selection, FILE *out);

// A differential flame graph of `result->baseline` (A) against `result->run` (B), in time, under
// the verdict and the changed functions of the comparison's data.
hp_renderer hp_html_write_comparison;

#endif
