// The protocol's methods, and what each era adds to their results.
#ifndef HP_MCP_METHODS_H
#define HP_MCP_METHODS_H

#include "mcp/request.h"

// Gives the request a result, an error, or a job to wait for.
void hp_mcp_dispatch(struct hp_mcp_request *request);

// Adds what the request's revision wants in every result.
void hp_mcp_stamp_result(struct hp_mcp_request *request);

void hp_mcp_add_versions(cJSON *parent, const char *key);

// A string parameter that must be there; if it is not, NULL, and the request has failed.
const char *hp_mcp_required_string(struct hp_mcp_request *request, const char *name);

#endif
