// tools/call: running a tool here or in a worker, waiting for it, and cancelling it.
#ifndef HP_MCP_CALLS_H
#define HP_MCP_CALLS_H

#include "mcp/message.h"
#include "mcp/tools/tool.h"

// Whether `tool` is a tool that this server may run.
bool hp_mcp_offers(const struct hp_mcp_server *server, const struct hp_tool *tool);

void hp_mcp_call_tool(struct hp_mcp_request *request);

// Waits a while for the request's job. Returns a text on its progress, which the caller frees; or
// NULL once the request has let go of the job.
char *hp_mcp_call_wait(struct hp_mcp_request *request);

// Acts on notifications/cancelled.
void hp_mcp_call_cancel(const struct hp_mcp_request *notification);

// Cancels every waiting call of a session.
void hp_mcp_cancel_session(struct hp_mcp_server *server, const char *session);

// Lets go of the job, if there is one, because the reply cannot be delivered.
void hp_mcp_call_abandon(struct hp_mcp_request *request);

#endif
