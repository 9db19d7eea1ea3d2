// The protocol's methods, and what each era adds to their results.
#ifndef HP_MCP_METHODS_H
#define HP_MCP_METHODS_H

#include "mcp/message.h"

// Gives the request a result, an error, or a job to wait for.
void hp_mcp_dispatch(struct hp_mcp_request *request);

// Adds what the request's revision wants in every result.
void hp_mcp_stamp_result(struct hp_mcp_request *request);

#endif
