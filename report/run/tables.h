// The tables that a report shows in place of its functions when asked.
#ifndef HP_REPORT_RUN_TABLES_H
#define HP_REPORT_RUN_TABLES_H

#include "report/run/report.h"

// Returns false if none was asked for.
bool hp_report_write_tables(const struct hp_report *report, struct hp_view *view);

#endif
