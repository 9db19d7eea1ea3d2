#include "tests/mcp/exchange.h"

#include <signal.h>

#include "mcp/parse.h"

struct hp_mcp_server *harmless_server(void)
{
    signal(SIGPIPE, SIG_IGN);
    return hp_mcp_server_create((struct hp_mcp_options){
        .name = "test", .database = "harmless.db", .worker_program = "/bin/false"});
}

static const char *fault_in(const cJSON *reply)
{
    const cJSON *result = hp_json_get(reply, "result"), *id = hp_json_get(reply, "id");
    if (!hp_equal(hp_json_text(reply, "jsonrpc"), "2.0"))
        return "it is not JSON-RPC";
    if (!result == !hp_json_get(reply, "error"))
        return "it needs either a result or an error";
    if (id ? !cJSON_IsString(id) && !cJSON_IsNumber(id) : result != NULL)
        return "its id is wrong";
    if (hp_json_bool(result, "isError") && hp_json_get(result, "structuredContent"))
        return "a failure has structured content";
    return NULL;
}

const char *fault_in_reply(struct hp_mcp_server *server, enum hp_mcp_revision revision,
                           const char *text, size_t size)
{
    struct hp_mcp_peer peer = {.revision = revision, .session = "test", .socket_fd = -1};
    HP_AUTO(hp_mcp_request)
    struct hp_mcp_request *request = hp_mcp_request_create(server, peer, text, size);
    hp_mcp_request_start(request);
    HP_AUTO_FREE char *line = hp_mcp_request_next(request, false);
    if (!line)
        return request->id && hp_json_get(request->message, "method") ? "there is none" : NULL;
    if (strchr(line, '\n'))
        return "it is more than a line";

    const char *problem;
    HP_AUTO(cJSON) cJSON *reply = hp_mcp_parse(line, strlen(line), &problem);
    if (problem) // the limits are for requests, and a batch's replies may pass them
        return strstr(problem, "more than") ? NULL : problem;
    if (!cJSON_IsArray(reply))
        return fault_in(reply);
    HP_EACH_JSON (part, reply)
        problem = problem ? problem : fault_in(part);
    return problem;
}
