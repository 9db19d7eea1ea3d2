// What every transport shares.
#ifndef HP_MCP_SERVER_H
#define HP_MCP_SERVER_H

#include <pthread.h>

#include "mcp/jobs.h"

struct hp_mcp_request;

struct hp_mcp_options {
    const char *name;
    const char *database;       // or NULL for the default
    const char *worker_program; // a hotprof
    bool read_only;
};

struct hp_mcp_server {
    struct hp_mcp_options options;
    struct hp_jobs *jobs;

    pthread_mutex_t waiting_lock;
    HP_VEC(struct hp_mcp_request *) waiting; // calls that a client may cancel
};

// The strings of `options` must outlive the server.
HP_NEVER_NULL struct hp_mcp_server *hp_mcp_server_create(struct hp_mcp_options options);

// Ends whatever was launched. No request may be left.
void hp_mcp_server_destroy(struct hp_mcp_server *server);
HP_DEFINE_CLEANUP(hp_mcp_server, hp_mcp_server_destroy)

#endif
