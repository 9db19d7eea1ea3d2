// The Streamable HTTP transport.
#ifndef HP_MCP_HTTP_HTTP_H
#define HP_MCP_HTTP_HTTP_H

#include "mcp/http/address.h"
#include "mcp/http/token.h"
#include "mcp/server.h"

struct hp_http_options {
    struct hp_site site;
    int port;
    const char *path;
    struct hp_token *token;
};

struct hp_http;

// Serves on threads of its own. `options` must outlive it; a port of 0 is filled in.
HP_MUST_USE struct hp_error *hp_http_start(struct hp_mcp_server *server,
                                           struct hp_http_options *options, struct hp_http **out);

// Ends the server's jobs, then its connections.
void hp_http_stop(struct hp_http *http);

#endif
