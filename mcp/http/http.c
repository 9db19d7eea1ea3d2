#include "mcp/http/http.h"

#include <microhttpd.h>
#include <strings.h>

#include "base/library.h"
#include "mcp/calls.h"
#include "mcp/http/headers.h"
#include "mcp/http/sessions.h"
#include "mcp/request.h"

#ifndef MHD_HTTP_CONTENT_TOO_LARGE // before 0.9.74
#define MHD_HTTP_CONTENT_TOO_LARGE 413
#endif

#define FUNCTIONS(X)                                                                               \
    X(MHD_start_daemon)                                                                            \
    X(MHD_stop_daemon)                                                                             \
    X(MHD_lookup_connection_value)                                                                 \
    X(MHD_get_connection_info)                                                                     \
    X(MHD_create_response_from_buffer)                                                             \
    X(MHD_create_response_from_callback)                                                           \
    X(MHD_add_response_header)                                                                     \
    X(MHD_queue_response)                                                                          \
    X(MHD_destroy_response)
HP_LAZY_LIBRARY(mhd, "libmicrohttpd.so.12", "libmicrohttpd12", FUNCTIONS)

#define SESSION_HEADER "Mcp-Session-Id"
#define TOO_LARGE "a message may be at most 1 MiB"

enum {
    STREAM_BLOCK_BYTES = 1 << 14,
    MOST_DRAINED_BYTES = 64 * HP_MCP_MAX_MESSAGE_BYTES
};

struct hp_http {
    struct hp_mcp_server *server;
    const struct hp_http_options *options;
    struct MHD_Daemon *daemon;
    struct hp_sessions sessions;
};

struct upload {
    HP_VEC(char) body;
    size_t total_bytes;
};

struct stream {
    struct hp_mcp_request *request;
    char *event;
    size_t sent_bytes;
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result queue(struct MHD_Connection *connection, unsigned status,
                             struct MHD_Response *response)
{
    mhd.MHD_add_response_header(response, "Cache-Control", "no-store");
    enum MHD_Result queued = mhd.MHD_queue_response(connection, status, response);
    mhd.MHD_destroy_response(response);
    return queued;
}

// Takes `owned_json`, which is NULL for an empty body.
static struct MHD_Response *json_response(char *owned_json)
{
    struct MHD_Response *response = hp_allocated(mhd.MHD_create_response_from_buffer(
        owned_json ? strlen(owned_json) : 0, owned_json, MHD_RESPMEM_MUST_FREE));
    if (owned_json)
        mhd.MHD_add_response_header(response, "Content-Type", "application/json");
    return response;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    struct MHD_Response *response = json_response(hp_mcp_refusal(why, NULL));
    if (status == MHD_HTTP_UNAUTHORIZED)
        mhd.MHD_add_response_header(response, "WWW-Authenticate", "Bearer realm=\"hotprof\"");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        mhd.MHD_add_response_header(response, "Allow", "POST, DELETE");
    return queue(connection, status, response);
}

static ssize_t read_stream(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct stream *stream = context;
    if (!stream->event || !stream->event[stream->sent_bytes]) {
        HP_AUTO_FREE char *message = hp_mcp_request_next(stream->request, true);
        if (!message)
            return MHD_CONTENT_READER_END_OF_STREAM;
        free(stream->event);
        stream->event = hp_format("event: message\ndata: %s\n\n", message);
        stream->sent_bytes = 0;
    }
    size = strnlen(stream->event + stream->sent_bytes, size);
    memcpy(buffer, stream->event + stream->sent_bytes, size);
    stream->sent_bytes += size;
    return size;
}

static void destroy_stream(void *context)
{
    struct stream *stream = context;
    hp_mcp_request_destroy(stream->request);
    free(stream->event);
    free(stream);
}

static struct MHD_Response *stream_response(struct hp_mcp_request *owned_request)
{
    struct stream *stream = HP_NEW(struct stream);
    stream->request = owned_request;
    struct MHD_Response *response = hp_allocated(mhd.MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_stream, stream, destroy_stream));
    mhd.MHD_add_response_header(response, "Content-Type", "text/event-stream");
    mhd.MHD_add_response_header(response, "X-Accel-Buffering", "no");
    return response;
}

static enum MHD_Result answer_message(struct hp_http *http, struct MHD_Connection *connection,
                                      struct hp_mcp_peer peer, const struct upload *upload)
{
    HP_AUTO(hp_mcp_request)
    struct hp_mcp_request *request = hp_mcp_request_create(
        http->server, peer, upload->body.items ? upload->body.items : "", upload->body.count);
    hp_mcp_check_headers(request,
                         (struct hp_mcp_headers){header(connection, "MCP-Protocol-Version"),
                                                 header(connection, "Mcp-Method"),
                                                 header(connection, "Mcp-Name")});
    unsigned status = request->fault ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_OK;
    const char *accepted = header(connection, "Accept");
    if (hp_mcp_request_start(request) && request->progress_token && accepted &&
        strcasestr(accepted, "text/event-stream"))
        return queue(connection, status, stream_response(HP_MOVE(request)));

    char *reply = hp_mcp_request_next(request, false);
    if (!reply)
        status = MHD_HTTP_ACCEPTED;
    if (request->fault == HP_MCP_METHOD_NOT_FOUND && hp_mcp_is_modern(request->peer.revision))
        status = MHD_HTTP_NOT_FOUND;
    struct MHD_Response *response = json_response(reply);
    if (request->id && !request->fault && hp_equal(request->method, "initialize")) {
        hp_sessions_open(&http->sessions, &request->peer);
        mhd.MHD_add_response_header(response, SESSION_HEADER, request->peer.session);
    }
    return queue(connection, status, response);
}

static enum MHD_Result answer(struct hp_http *http, struct MHD_Connection *connection, bool deletes,
                              const struct upload *upload)
{
    if (upload->total_bytes > HP_MCP_MAX_MESSAGE_BYTES)
        return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, TOO_LARGE);
    struct hp_mcp_peer peer = {
        .revision = HP_MCP_2025_03_26,
        .socket_fd =
            mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    const char *version = header(connection, "MCP-Protocol-Version");
    if (version)
        hp_mcp_revision_find(version, &peer.revision);
    const char *session =
        hp_mcp_is_modern(peer.revision) ? NULL : header(connection, SESSION_HEADER);
    if (session && !hp_sessions_use(&http->sessions, session, deletes, &peer))
        return refuse(connection, MHD_HTTP_NOT_FOUND, "the session has ended; initialize again");
    if (!deletes)
        return answer_message(http, connection, peer, upload);
    if (!session)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "there is no session to end");
    hp_mcp_cancel_session(http->server, session);
    return queue(connection, MHD_HTTP_OK, json_response(NULL));
}

static bool is_our_path(const char *path, const char *url)
{
    return hp_starts_with(url, path) && (!url[strlen(path)] || hp_equal(url + strlen(path), "/"));
}

// What can be refused from the headers is, before any of the body is read.
static enum MHD_Result admit(const struct hp_http_options *options,
                             struct MHD_Connection *connection, const char *url, const char *method)
{
    const char *type = header(connection, "Content-Type");
    const char *length = header(connection, "Content-Length");
    if (!hp_site_accepts_host(&options->site, header(connection, "Host")))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "this Host is not allowed; see --allow-host");
    if (!hp_site_accepts_origin(&options->site, header(connection, "Origin")))
        return refuse(connection, MHD_HTTP_FORBIDDEN,
                      "this Origin is not allowed; see --allow-origin");
    if (!is_our_path(options->path, url))
        return refuse(connection, MHD_HTTP_NOT_FOUND, "MCP is served at another path; see --path");
    if (!hp_token_accepts(options->token, header(connection, "Authorization")))
        return refuse(connection, MHD_HTTP_UNAUTHORIZED,
                      "send the server's token as `Authorization: Bearer TOKEN`");
    if (hp_equal(method, "DELETE"))
        return MHD_YES;
    if (!hp_equal(method, "POST"))
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "send messages with POST");
    if (!type || strncasecmp(type, "application/json", strlen("application/json")) != 0)
        return refuse(connection, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                      "Content-Type must be application/json");
    // A client that is already sending would see a reset and not our reason, so hear it out.
    size_t most = header(connection, "Expect") ? HP_MCP_MAX_MESSAGE_BYTES : MOST_DRAINED_BYTES;
    if (length && strtoull(length, NULL, 10) > most)
        return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, TOO_LARGE);
    return MHD_YES;
}

// Called for the headers, for each piece of the body, and once more at its end.
static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **state)
{
    (void)version;
    struct hp_http *http = context;
    struct upload *upload = *state;
    if (!upload) {
        *state = HP_NEW(struct upload);
        return admit(http->options, connection, url, method);
    }
    if (!*piece_size)
        return answer(http, connection, hp_equal(method, "DELETE"), upload);
    upload->total_bytes += *piece_size;
    if (upload->total_bytes <= HP_MCP_MAX_MESSAGE_BYTES) {
        HP_RESERVE(upload->body, upload->total_bytes);
        memcpy(upload->body.items + upload->body.count, piece, *piece_size);
        upload->body.count = upload->total_bytes;
    }
    *piece_size = 0;
    return upload->total_bytes <= MOST_DRAINED_BYTES ? MHD_YES : MHD_NO;
}

static void forget_upload(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    HP_AUTO_FREE struct upload *upload = HP_MOVE(*state);
    if (upload)
        free(upload->body.items);
}

struct hp_error *hp_http_start(struct hp_mcp_server *server, struct hp_http_options *options,
                               struct hp_http **out)
{
    HP_TRY(mhd_load());
    int listener;
    HP_TRY(hp_site_listen(&options->site, &options->port, &listener));
    HP_AUTO_FREE struct hp_http *http = HP_NEW(struct hp_http);
    http->server = server;
    http->options = options;
    pthread_mutex_init(&http->sessions.lock, NULL);
    http->daemon = mhd.MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, http, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        HP_MCP_MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, HP_MCP_IDLE_SECONDS,
        MHD_OPTION_NOTIFY_COMPLETED, forget_upload, NULL, MHD_OPTION_END);
    if (!http->daemon)
        return hp_error_create(HP_ERROR_FAILED, "libmicrohttpd could not start");
    *out = HP_MOVE(http);
    return NULL;
}

void hp_http_stop(struct hp_http *http)
{
    hp_jobs_shut_down(http->server->jobs, true);
    mhd.MHD_stop_daemon(http->daemon);
    free(http);
}
