// A run's top-down section as text.
#ifndef HP_REPORT_TOPDOWN_COUNTED_H
#define HP_REPORT_TOPDOWN_COUNTED_H

#include "report/answer.h"

// Writes, after a blank line, how the view's run was counted, its tree and its other metrics.
// `section` is the run's, with printable strings.
void hp_topdown_write_text(const struct hp_view *view, FILE *out, const cJSON *section);

#endif
