// A request and its outcome, as every method sees them.
#ifndef HP_MCP_MESSAGE_H
#define HP_MCP_MESSAGE_H

#include "mcp/revision.h"
#include "mcp/server.h"
#include <stdatomic.h>

enum hp_mcp_fault {
    HP_MCP_NO_FAULT = 0,
    HP_MCP_PARSE_ERROR = -32700,
    HP_MCP_INVALID_REQUEST = -32600,
    HP_MCP_METHOD_NOT_FOUND = -32601,
    HP_MCP_INVALID_PARAMS = -32602,
    HP_MCP_INTERNAL_ERROR = -32603,
    HP_MCP_RESOURCE_NOT_FOUND = -32002,
    HP_MCP_HEADER_MISMATCH = -32020,
    HP_MCP_UNSUPPORTED_VERSION = -32022,
};

struct hp_mcp_peer {
    enum hp_mcp_revision revision; // holds unless the message names its own
    char session[HP_RUN_ID_SIZE];  // whose ids these are; "" if its calls cannot be cancelled
    int socket_fd;                 // whose closing cancels a modern call, or -1
};

struct hp_mcp_request {
    struct hp_mcp_server *server;
    struct hp_mcp_peer peer;
    cJSON *message;
    const char *method; // "" if there is none
    const cJSON *params;
    char *id, *progress_token; // JSON text, or NULL
    HP_VEC(struct hp_mcp_request *) batch;

    // The outcome, once there is one.
    cJSON *result, *error;
    enum hp_mcp_fault fault;
    bool finished;

    // A tool call that is waiting for a worker.
    struct hp_job *job;
    bool owns_job; // cancelling the call cancels the job
    double patience_seconds, reported_seconds;
    int64_t started_ns;
    atomic_bool cancelled;
};

// Makes the reply an error, in place of any earlier one. Returns the error object.
HP_PRINTF(3)
cJSON *hp_mcp_fail(struct hp_mcp_request *request, enum hp_mcp_fault fault, const char *format,
                   ...);

void hp_mcp_fail_version(struct hp_mcp_request *request, const char *requested);

void hp_mcp_add_versions(cJSON *parent, const char *key);

// A string parameter that must be there; if it is not, NULL, and the request has failed.
const char *hp_mcp_required_string(struct hp_mcp_request *request, const char *name);

#endif
