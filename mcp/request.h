// One message from a client, from its text to its reply, whatever the transport.
//
// Create it, start it, take messages from it until there are none, destroy it. It may move
// between threads, but is used by one at a time.
#ifndef HP_MCP_REQUEST_H
#define HP_MCP_REQUEST_H

#include "mcp/message.h"
#include <stdatomic.h>
#include <stdbool.h>

#include "base/memory.h"

// Reads and checks a message, without acting on it.
HP_NEVER_NULL struct hp_mcp_request *hp_mcp_request_create(struct hp_mcp_server *server,
                                                           struct hp_mcp_peer peer,
                                                           const char *text, size_t size);
void hp_mcp_request_destroy(struct hp_mcp_request *request);
HP_DEFINE_CLEANUP(hp_mcp_request, hp_mcp_request_destroy)

// Does all that can be done at once. Returns whether the reply has to be waited for.
bool hp_mcp_request_start(struct hp_mcp_request *request);

// Waits for the next message to the client, which the caller frees: progress if both sides want
// it, then the reply. NULL when there are no more; a notification or a cancelled call has none.
char *hp_mcp_request_next(struct hp_mcp_request *request, bool with_progress);

// An error as text that the caller frees. `id` is JSON text, or NULL.
HP_NEVER_NULL char *hp_mcp_refusal(const char *message, char *id);

#endif
