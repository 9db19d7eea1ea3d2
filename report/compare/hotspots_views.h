// The comparison of two profiles, as text and as CSV.
#ifndef HP_REPORT_COMPARE_HOTSPOTS_VIEWS_H
#define HP_REPORT_COMPARE_HOTSPOTS_VIEWS_H

#include "report/answer.h"

hp_renderer hp_hotspot_changes_write_text, hp_hotspot_changes_write_csv;

#endif
