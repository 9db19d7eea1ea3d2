#include "mcp/stdio.h"

#include <errno.h>
#include <fcntl.h>

#include "base/files.h"
#include "base/lines.h"
#include "mcp/limits.h"
#include "mcp/parse.h"
#include "mcp/request.h"

struct connection {
    struct hp_mcp_server *server;
    const sigset_t *endings;
    struct hp_mcp_peer peer;
    int output_fd;
    atomic_bool broken;
    pthread_mutex_t lock; // guards the output and `slow_count`
    pthread_cond_t slow_ended;
    int slow_count;
};

struct slow_request {
    struct connection *connection;
    struct hp_mcp_request *request;
};

// Takes `owned_text`.
static void send_line(struct connection *connection, char *owned_text)
{
    HP_AUTO_FREE char *text = owned_text, *line = hp_format("%s\n", text);
    HP_LOCK(&connection->lock);
    connection->broken |= !hp_write_all(connection->output_fd, line, strlen(line));
}

static void reply_and_destroy(struct connection *connection, struct hp_mcp_request *request)
{
    for (char *message; (message = hp_mcp_request_next(request, true));) {
        send_line(connection, message);
        request->cancelled |= connection->broken;
    }
    hp_mcp_request_destroy(request);
}

static void count_slow(struct connection *connection, int change)
{
    HP_LOCK(&connection->lock);
    connection->slow_count += change;
    pthread_cond_signal(&connection->slow_ended);
}

static void *reply_slowly(void *argument)
{
    struct slow_request slow = *(struct slow_request *)argument;
    free(argument);
    reply_and_destroy(slow.connection, slow.request);
    count_slow(slow.connection, -1);
    return NULL;
}

static void handle_line(struct connection *connection, const struct hp_line *line)
{
    if (line->too_long) {
        HP_AUTO_FREE char *id = hp_mcp_id_at_ends(line->text, line->size);
        send_line(connection, hp_mcp_refusal("a message may be at most 1 MiB", id));
        return;
    }
    if (strspn(line->text, " \t\r") == line->size)
        return;
    struct hp_mcp_request *request =
        hp_mcp_request_create(connection->server, connection->peer, line->text, line->size);
    bool waits = hp_mcp_request_start(request);
    if (hp_equal(request->method, "initialize") && !request->fault)
        connection->peer.revision = request->peer.revision;
    if (!waits) {
        reply_and_destroy(connection, request);
        return;
    }
    count_slow(connection, 1);
    void *slow =
        hp_memdup(&(struct slow_request){connection, request}, sizeof(struct slow_request));
    pthread_t thread;
    if (pthread_create(&thread, NULL, reply_slowly, slow) == 0)
        pthread_detach(thread);
    else
        reply_slowly(slow);
}

// On a thread of its own, since the others may be stuck writing to a client that does not read.
static void *exit_on_signal(void *argument)
{
    const struct connection *connection = argument;
    sigwait(connection->endings, &(int){0});
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    hp_jobs_shut_down(connection->server->jobs, true);
    _exit(EXIT_SUCCESS);
}

static void read_requests(struct connection *connection)
{
    struct hp_lines reader = {STDIN_FILENO, .most_bytes = HP_MCP_MAX_MESSAGE_BYTES};
    while (!reader.ended && !connection->broken) {
        hp_lines_fill(&reader);
        for (struct hp_line line; hp_lines_next(&reader, &line);)
            handle_line(connection, &line);
    }
    // The descriptor stays open, or a worker that is yet to start could get its number for a pipe.
    free(reader.buffer.items);
}

struct hp_error *hp_mcp_serve_stdio(struct hp_mcp_server *server, const sigset_t *endings)
{
    // Whatever a library prints must not reach the client.
    HP_AUTO_FD int output_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    // The stand-in for a closed stream can be duplicated, so only a write tells.
    if (output_fd < 0 || write(output_fd, "", 0) < 0)
        return hp_error_from_errno(errno, "cannot use standard output");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    struct connection connection = {
        .server = server,
        .endings = endings,
        .peer = {.revision = HP_MCP_2025_11_25, .session = "stdio", .socket_fd = -1},
        .output_fd = output_fd,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .slow_ended = PTHREAD_COND_INITIALIZER,
    };
    pthread_t watcher;
    int errnum = pthread_create(&watcher, NULL, exit_on_signal, &connection);
    if (errnum)
        return hp_error_from_errno(errnum, "cannot start a thread");

    read_requests(&connection);
    hp_jobs_shut_down(server->jobs, connection.broken);
    pthread_mutex_lock(&connection.lock);
    while (connection.slow_count)
        pthread_cond_wait(&connection.slow_ended, &connection.lock);
    pthread_mutex_unlock(&connection.lock);
    pthread_cancel(watcher);
    pthread_join(watcher, NULL);
    return NULL;
}
