// A report in the layout of uProf's report.csv, whose titles and header rows scripts match
// literally. What hotprof knows beyond uProf's tables follows them, in blocks of its own.
#ifndef HP_MCP_TOOLS_UPROF_REPORT_H
#define HP_MCP_TOOLS_UPROF_REPORT_H

#include "report/answer.h"

// Adds the rows that only this layout needs, "threads" and "processes", to a result whose data is
// the report on its run.
HP_MUST_USE struct hp_error *hp_uprof_add_tables(struct hp_result *result, int most_rows);

// The view's call has the "top_n" that the titles name.
hp_renderer hp_uprof_write_report;

#endif
