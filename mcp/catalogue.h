// The tools in the order of their list, and their names for operations and parameters.
#ifndef HP_MCP_CATALOGUE_H
#define HP_MCP_CATALOGUE_H

#include "mcp/tools/tool.h"

// These two have no handler: they act on the server's jobs, and answer as the job's tool does.
extern const struct hp_tool hp_wait_tool, hp_stop_tool;
extern const struct hp_param hp_mcp_param_job;

// Ending with NULL.
extern const struct hp_tool *const hp_tools[];

const struct hp_tool *hp_tool_find(const char *name);

// Prefers the arguments of `tool`, which may be NULL.
struct hp_wording hp_mcp_wording(const struct hp_tool *tool);

// In the order of tools/list: under the name of a server that hotprof replaces, that one's tools
// come first. The caller frees `items`.
typedef HP_VEC(const struct hp_tool *) hp_tool_list;
hp_tool_list hp_tools_in_order(void);

#endif
