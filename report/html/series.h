// The samples of a page: a series for each event, or for each side of a comparison.
#ifndef HP_REPORT_HTML_SERIES_H
#define HP_REPORT_HTML_SERIES_H

#include "report/html/packing.h"
#include "report/run/report.h"

// Each packs them with their call tree, and adds "series" and "missed_node" to `data`.

// Every event of the report's threads, stacks and stretch, with its timeline and hot source.
void hp_series_pack_report(const struct hp_report *report, struct hp_view *view, cJSON *data,
                           struct hp_packing *packing);

// A and B without times.
void hp_series_pack_pair(const struct hp_selection *a, const struct hp_selection *b, cJSON *data,
                         struct hp_packing *packing);

#endif
