// What must hold of the replies to any message. The property test and the fuzzer share it.
#ifndef HP_TESTS_MCP_EXCHANGE_H
#define HP_TESTS_MCP_EXCHANGE_H

#include "mcp/request.h"

// A server whose workers fail at once, so that no message can launch anything.
struct hp_mcp_server *harmless_server(void);

// Handles one message. Returns what is wrong with the reply, or NULL.
const char *fault_in_reply(struct hp_mcp_server *server, enum hp_mcp_revision revision,
                           const char *text, size_t size);

#endif
