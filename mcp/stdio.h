// The stdio transport: a message a line.
#ifndef HP_MCP_STDIO_H
#define HP_MCP_STDIO_H

#include <signal.h>

#include "base/error.h"
#include "mcp/server.h"

// Serves until standard input ends. One of `endings`, which must be blocked, ends the process.
HP_MUST_USE struct hp_error *hp_mcp_serve_stdio(struct hp_mcp_server *server,
                                                const sigset_t *endings);

#endif
