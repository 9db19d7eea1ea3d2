// A tool's schemas and annotations, made from its entry in the operation table.
#ifndef HP_MCP_SCHEMA_H
#define HP_MCP_SCHEMA_H

#include "mcp/revision.h"
#include "report/answer.h"

// Parameters that the server handles for every tool that they apply to.
extern const struct hp_param hp_mcp_param_max_bytes, hp_mcp_param_wait_seconds;

// Whether a call may return before the work is done, with a run id to wait on.
static inline bool hp_mcp_may_outlast_call(const struct hp_op *op)
{
    return op->effects & (HP_EFFECT_MEASURES | HP_EFFECT_STORES);
}

// The operation's own parameters and the server's. The caller frees `items`.
hp_params hp_mcp_tool_params(const struct hp_op *op);

// Its entry in tools/list.
HP_NEVER_NULL cJSON *hp_mcp_describe_tool(const struct hp_op *op, enum hp_mcp_revision revision);

#endif
