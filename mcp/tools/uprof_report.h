// A report in the layout of uProf's report.csv, whose titles and header rows scripts match
// literally. What hotprof knows beyond uProf's tables follows them, in blocks of its own.
// The reply's answer is the report on a run with samples.
#ifndef HP_MCP_TOOLS_UPROF_REPORT_H
#define HP_MCP_TOOLS_UPROF_REPORT_H

#include "mcp/tools/tool.h"

// Says which of the tables have more rows than were asked for.
void hp_uprof_note_cuts(struct hp_reply *reply);

// Adds "processes", "modules" and "threads".
void hp_uprof_add_tables(const struct hp_reply *reply, struct hp_view *view, cJSON *data);

void hp_uprof_write_report(const struct hp_reply *reply, struct hp_view *view);

// The whole of report.csv, with nothing above it. The caller frees it.
HP_NEVER_NULL char *hp_uprof_file(const struct hp_reply *reply);

#endif
