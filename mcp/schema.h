// A tool's schemas and annotations, and the checking of its arguments, all from its declaration.
#ifndef HP_MCP_SCHEMA_H
#define HP_MCP_SCHEMA_H

#include "mcp/revision.h"
#include "mcp/tools/tool.h"

// Parameters that the server handles for every tool that they apply to.
extern const struct hp_param hp_mcp_param_max_bytes, hp_mcp_param_wait_seconds;

// Whether a call may return before the work is done, with a run id to wait on.
static inline bool hp_mcp_may_outlast_call(const struct hp_tool *tool)
{
    return tool->effects & (HP_EFFECT_MEASURES | HP_EFFECT_STORES);
}

// Fills `args` from what a client gave, which may be NULL, and from the server's database. Even
// after a failure it has what was given.
HP_MUST_USE struct hp_error *hp_mcp_take_arguments(const struct hp_tool *tool, const cJSON *given,
                                                   const char *database, cJSON *args);

// Its entry in tools/list.
HP_NEVER_NULL cJSON *hp_mcp_describe_tool(const struct hp_tool *tool,
                                          enum hp_mcp_revision revision);

// Adds, by tool, its parameters' whole help and the members that its data may have. They would
// double the size of tools/list.
void hp_mcp_describe_in_full(cJSON *object);

#endif
