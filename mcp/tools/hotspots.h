// The report on a profile, as tools give it.
#ifndef HP_MCP_TOOLS_HOTSPOTS_H
#define HP_MCP_TOOLS_HOTSPOTS_H

#include "mcp/tools/params.h"

// Gives a result whose data is a report its finding and next step, and trims it for a model.
void hp_tool_present_report(struct hp_result *result);

// clang-format off
#define HP_REPORT_FIELDS                                                                           \
    HP_RUN_ID_FIELD, HP_ENDING_FIELDS,                                                             \
    {"samples", HP_FIELD_NUMBER, "how many were taken"},                                           \
    {"cpu_seconds", HP_FIELD_NUMBER, "CPU time of the target"},                                    \
    {"wall_seconds", HP_FIELD_NUMBER, "elapsed time"},                                             \
    {"quality", HP_FIELD_OBJECT, "percentages that were lost, unsampled, truncated or unnamed"},   \
    {"functions", HP_FIELD_OBJECTS,                                                                \
     "hottest first: name, module, file, line, self_pct, total_pct; shares are of all CPU time"},  \
    {"modules", HP_FIELD_OBJECTS, "programs and libraries by their own time"},                     \
    {"hot_path", HP_FIELD_OBJECTS, "the heaviest chain of calls, outermost first"}
// clang-format on

#endif
