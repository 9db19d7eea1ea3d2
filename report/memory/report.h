// The "memory" part of a report: loads, stores, branches and fetches by function and by line.
#ifndef HP_REPORT_MEMORY_REPORT_H
#define HP_REPORT_MEMORY_REPORT_H

#include "report/answer.h"

void hp_memory_write_text(const struct hp_view *view, FILE *out);

#endif
