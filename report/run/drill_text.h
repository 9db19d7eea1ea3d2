// The parts of report/run/drill.h as text.
#ifndef HP_REPORT_RUN_DRILL_TEXT_H
#define HP_REPORT_RUN_DRILL_TEXT_H

#include "report/answer.h"

// A line that says which threads are shown, if not all.
void hp_drill_write_scope(const struct hp_view *view, FILE *out);

// The name and the shares of the data's "function", after a blank line.
void hp_drill_write_focus(const struct hp_view *view, FILE *out);

// Returns false if the call asked for none of these views.
bool hp_drill_write_views(const struct hp_view *view, FILE *out);

#endif
