// One message from a client, from its text to its reply, whatever the transport.
//
// Create it, start it, take messages from it until there are none, destroy it. It may move
// between threads, but is used by one at a time.
#ifndef HP_MCP_REQUEST_H
#define HP_MCP_REQUEST_H

#include <stdatomic.h>

#include "mcp/revision.h"
#include "mcp/server.h"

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

// Makes the reply an error, in place of any earlier one. Returns the error object.
HP_PRINTF(3)
cJSON *hp_mcp_fail(struct hp_mcp_request *request, enum hp_mcp_fault fault, const char *format,
                   ...);

void hp_mcp_fail_version(struct hp_mcp_request *request, const char *requested);

// An error that answers no id, as text that the caller frees.
HP_NEVER_NULL char *hp_mcp_refusal(const char *message);

#endif
