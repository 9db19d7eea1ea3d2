// Stored runs, as tools list them.
#ifndef HP_MCP_TOOLS_RUNS_H
#define HP_MCP_TOOLS_RUNS_H

#include "base/json.h"

// Leaves each row only the labels that tell runs apart: the user's and git's.
void hp_tool_trim_runs(const cJSON *rows);

#endif
