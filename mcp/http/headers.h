// The headers that repeat parts of a message, so that a proxy can route it. They must agree with
// it.
#ifndef HP_MCP_HTTP_HEADERS_H
#define HP_MCP_HTTP_HEADERS_H

#include "mcp/message.h"

// Each is NULL if it was not sent.
struct hp_mcp_headers {
    const char *version, *method, *name;
};

// Fails the request if they are missing where its revision needs them, or say something else.
void hp_mcp_check_headers(struct hp_mcp_request *request, struct hp_mcp_headers headers);

#endif
