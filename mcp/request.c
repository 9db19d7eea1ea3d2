#include "mcp/request.h"

#include "mcp/calls.h"
#include "mcp/limits.h"
#include "mcp/methods.h"
#include "mcp/parse.h"

// A modern request carries its revision; a legacy one leaves that to the handshake.
static void choose_revision(struct hp_mcp_request *request)
{
    const cJSON *meta = hp_json_get(request->params, "_meta");
    const char *version = hp_json_string(meta, HP_MCP_META("protocolVersion"));
    const cJSON *capabilities = hp_json_get(meta, HP_MCP_META("clientCapabilities"));
    if (!version && !capabilities && !hp_mcp_is_modern(request->peer.revision) &&
        !hp_equal(request->method, "server/discover"))
        return;
    request->peer.revision = HP_MCP_2026_07_28;
    if (version && !hp_mcp_revision_find(version, &request->peer.revision))
        hp_mcp_fail_version(request, version);
    else if (hp_mcp_is_modern(request->peer.revision) &&
             (!version || !cJSON_IsObject(capabilities)))
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "params._meta must have %s and %s",
                    HP_MCP_META("protocolVersion"), HP_MCP_META("clientCapabilities"));
}

static void check_envelope(struct hp_mcp_request *request)
{
    const cJSON *message = request->message;
    if (!cJSON_IsObject(message) || !hp_equal(hp_json_text(message, "jsonrpc"), "2.0"))
        hp_mcp_fail(request, HP_MCP_INVALID_REQUEST,
                    "a message must be an object with \"jsonrpc\": \"2.0\"");
    else if (!hp_json_get(message, "method") &&
             (hp_json_get(message, "result") || hp_json_get(message, "error")))
        request->finished = true; // a response, although this server asks nothing
    else if (!hp_json_string(message, "method"))
        hp_mcp_fail(request, HP_MCP_INVALID_REQUEST, "\"method\" must be a string");
    else if (hp_json_get(message, "id") && !request->id)
        hp_mcp_fail(request, HP_MCP_INVALID_REQUEST, "\"id\" must be a string or an integer");
    else if (!request->id)
        return;
    else if (request->params && !cJSON_IsObject(request->params) && !cJSON_IsNull(request->params))
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "\"params\" must be an object");
    else
        choose_revision(request);
}

static struct hp_mcp_request *adopt(struct hp_mcp_server *server, struct hp_mcp_peer peer,
                                    cJSON *message)
{
    struct hp_mcp_request *request = HP_NEW(struct hp_mcp_request);
    request->server = server;
    request->peer = peer;
    request->message = message;
    request->method = hp_json_text(message, "method");
    request->params = hp_json_get(message, "params");
    request->id = hp_mcp_id_text(hp_json_get(message, "id"));
    request->progress_token =
        hp_mcp_id_text(hp_json_get(hp_json_get(request->params, "_meta"), "progressToken"));
    return request;
}

static void split_batch(struct hp_mcp_request *request)
{
    int count = cJSON_GetArraySize(request->message);
    if (request->peer.revision != HP_MCP_2025_03_26 || !count || count > HP_MCP_MAX_BATCH) {
        hp_mcp_fail(request, HP_MCP_INVALID_REQUEST,
                    "a batch needs protocol version 2025-03-26, and from 1 to %d messages",
                    HP_MCP_MAX_BATCH);
        return;
    }
    for (cJSON *message; (message = cJSON_DetachItemFromArray(request->message, 0));) {
        struct hp_mcp_request *part = adopt(request->server, request->peer, message);
        check_envelope(part);
        HP_PUSH(request->batch, part);
    }
}

struct hp_mcp_request *hp_mcp_request_create(struct hp_mcp_server *server, struct hp_mcp_peer peer,
                                             const char *text, size_t size)
{
    const char *problem;
    struct hp_mcp_request *request = adopt(server, peer, hp_mcp_parse(text, size, &problem));
    if (problem)
        hp_mcp_fail(request, HP_MCP_PARSE_ERROR, "cannot read the message: %s", problem);
    else if (cJSON_IsArray(request->message))
        split_batch(request);
    else
        check_envelope(request);
    return request;
}

void hp_mcp_request_destroy(struct hp_mcp_request *request)
{
    if (!request)
        return;
    HP_EACH (part, request->batch)
        hp_mcp_request_destroy(*part);
    hp_mcp_call_abandon(request);
    cJSON_Delete(request->message);
    cJSON_Delete(request->result);
    cJSON_Delete(request->error);
    free(request->batch.items);
    free(request->id);
    free(request->progress_token);
    free(request);
}

bool hp_mcp_request_start(struct hp_mcp_request *request)
{
    if (request->error || request->finished)
        return false;
    bool waits = false;
    HP_EACH (part, request->batch)
        waits |= hp_mcp_request_start(*part);
    if (request->id)
        hp_mcp_dispatch(request);
    else if (hp_equal(request->method, "notifications/cancelled"))
        hp_mcp_call_cancel(request);
    return waits || request->job;
}

static cJSON *new_message(void)
{
    cJSON *message = hp_json_object();
    hp_json_add_string(message, "jsonrpc", "2.0");
    return message;
}

static char *print_reply(struct hp_mcp_request *request)
{
    HP_AUTO(cJSON) cJSON *reply = new_message();
    if (request->id)
        hp_json_add(reply, "id", cJSON_CreateRaw(request->id));
    if (request->error) {
        hp_json_add(reply, "error", HP_MOVE(request->error));
    } else {
        hp_mcp_stamp_result(request);
        hp_json_add(reply, "result", HP_MOVE(request->result));
    }
    return hp_json_print(reply, false);
}

static char *print_progress(const struct hp_mcp_request *request, const char *text)
{
    HP_AUTO(cJSON) cJSON *notification = new_message();
    hp_json_add_string(notification, "method", "notifications/progress");
    cJSON *params = hp_json_add_object(notification, "params");
    hp_json_add(params, "progressToken", cJSON_CreateRaw(request->progress_token));
    hp_json_add_rounded(params, "progress", request->reported_seconds, 2);
    hp_json_add_string(params, "message", text);
    return hp_json_print(notification, false);
}

static char *print_batch_replies(const struct hp_mcp_request *request)
{
    HP_AUTO(cJSON) cJSON *replies = hp_json_array();
    HP_EACH (part, request->batch) {
        HP_AUTO_FREE char *reply = hp_mcp_request_next(*part, false);
        if (reply)
            hp_json_add(replies, NULL, cJSON_CreateRaw(reply));
    }
    return replies->child ? hp_json_print(replies, false) : NULL;
}

char *hp_mcp_request_next(struct hp_mcp_request *request, bool with_progress)
{
    if (request->finished)
        return NULL;
    while (request->job) {
        HP_AUTO_FREE char *progress = hp_mcp_call_wait(request);
        if (progress && with_progress && request->progress_token)
            return print_progress(request, progress);
    }
    request->finished = true;
    if (request->error || request->result)
        return print_reply(request);
    return print_batch_replies(request);
}

char *hp_mcp_refusal(const char *message, char *id)
{
    struct hp_mcp_request request = {.id = id};
    hp_mcp_fail(&request, HP_MCP_INVALID_REQUEST, "%s", message);
    return print_reply(&request);
}
