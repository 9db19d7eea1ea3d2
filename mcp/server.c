#include "mcp/server.h"

#include "mcp/jobs.h"

struct hp_mcp_server *hp_mcp_server_create(struct hp_mcp_options options)
{
    struct hp_mcp_server *server = HP_NEW(struct hp_mcp_server);
    server->options = options;
    server->jobs = hp_jobs_create(options.worker_program);
    pthread_mutex_init(&server->waiting_lock, NULL);
    return server;
}

void hp_mcp_server_destroy(struct hp_mcp_server *server)
{
    if (!server)
        return;
    hp_jobs_destroy(server->jobs);
    free(server->waiting.items);
    free(server);
}
