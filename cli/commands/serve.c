// `hotprof mcp-serve`.
#include <malloc.h>

#include "base/invocation.h"
#include "base/signals.h"
#include "cli/commands/commands.h"
#include "cli/commands/serve.h"
#include "mcp/http/http.h"
#include "mcp/stdio.h"
#include "mcp/worker.h"
#include "store/runs.h"

// Through a link with the name of a tool that hotprof replaces, it has that tool's defaults.
static const struct identity {
    const char *name, *host, *path;
} identities[] = {
    [HP_AS_HOTPROF] = {"hotprof", "127.0.0.1", "/mcp"},
    [HP_AS_TOPDOWN] = {"topdown-profiler", "localhost", "/mcp"},
    [HP_AS_UPROF_MCP] = {"uprof_profiler", "127.0.0.1", "/uprof_mcp"},
};

const struct hp_param hp_param_transport =
    HP_PARAM("transport", STRING, "NAME", "stdio, or http for Streamable HTTP", .fallback = "stdio",
             .choices = HP_CHOICES("stdio", "http"));
const struct hp_param hp_param_host =
    HP_PARAM("host", STRING, "ADDRESS", "address to listen on (default: 127.0.0.1)");
const struct hp_param hp_param_port =
    HP_PARAM("port", INTEGER, "N", "port to listen on; 0 takes a free one", .fallback = "8000",
             .most = 65535);
static const struct hp_param param_path =
    HP_PARAM("path", STRING, "PATH", "path of the endpoint (default: /mcp)");
const struct hp_param hp_param_read_only =
    HP_FLAG("read_only", "leave out every tool that launches, attaches or touches a caller's path");
static const struct hp_param param_token_file = HP_PARAM(
    "token_file", STRING, "FILE", "where the bearer token is kept; created if it is missing");
const struct hp_param hp_param_no_auth = HP_FLAG(
    "no_auth", "ask for no token; only on loopback, where every local user can then run programs");
static const struct hp_param param_allow_host = HP_PARAM(
    "allow_host", LIST, "NAME", "accept this Host header too, as a reverse proxy sends it");
static const struct hp_param param_allow_origin =
    HP_PARAM("allow_origin", LIST, "URL", "accept this Origin header too");
static const struct hp_param param_worker =
    HP_FLAG("worker", "run one call for a server, which starts such processes itself");

static struct hp_error *choose_token(struct hp_call *call, struct hp_http_options *options)
{
    bool none = hp_arg_flag(call, &hp_param_no_auth);
    if (!none)
        HP_TRY(hp_token_mode_is_none(&none));
    if (!none)
        return hp_token_load(hp_arg_text(call, &param_token_file), options->token);
    if (hp_address_is_loopback(&options->site.address))
        return NULL;
    return hp_error_hint(
        hp_error_create(HP_ERROR_USAGE,
                        "refusing to serve on %s without authentication, since it is not loopback",
                        options->site.host),
        "drop --no-auth and TOPDOWN_AUTH_MODE=none, or use --host 127.0.0.1");
}

char *hp_serve_url(const char *host, int port, const char *path)
{
    return hp_format(strchr(host, ':') && *host != '[' ? "http://[%s]:%d%s" : "http://%s:%d%s",
                     host, port, path);
}

static void announce(const struct hp_http_options *options)
{
    HP_AUTO_FREE char *url = hp_serve_url(options->site.host, options->port, options->path);
    fprintf(stderr, "hotprof: serving MCP at %s\n", url);
    if (options->token->secret)
        fprintf(stderr, "hotprof: the bearer token is in %s\n", options->token->source);
    else
        fprintf(stderr, "hotprof: authentication is off, so any local user can call its tools\n");
    if (!hp_address_is_loopback(&options->site.address))
        fprintf(stderr,
                "hotprof: the token crosses the network in clear unless a proxy adds TLS\n");
}

static struct hp_error *serve_http(struct hp_mcp_server *server, struct hp_call *call,
                                   const sigset_t *endings)
{
    const char *host = hp_arg_text(call, &hp_param_host);
    const char *path = hp_arg_text(call, &param_path);
    path = path ? path : identities[hp_invoked_as()].path;
    HP_AUTO_FREE char *absolute_path = hp_format("/%s", path + (*path == '/'));
    HP_SCOPED(hp_token_deinit) struct hp_token token = {0};
    struct hp_http_options options = {
        .site = {.host = host ? host : identities[hp_invoked_as()].host,
                 .allowed_hosts = hp_arg_words(call, NULL, &param_allow_host),
                 .allowed_origins = hp_arg_words(call, NULL, &param_allow_origin)},
        .port = hp_arg_number(call, &hp_param_port),
        .path = absolute_path,
        .token = &token,
    };
    HP_TRY(hp_address_resolve(options.site.host, &options.site.address));
    HP_TRY(choose_token(call, &options));
    hp_token_clear_environment();

    struct hp_http *http;
    HP_TRY(hp_http_start(server, &options, &http));
    announce(&options);
    sigwait(endings, &(int){0});
    hp_http_stop(http);
    return NULL;
}

static struct hp_error *serve(struct hp_command_run *run)
{
    struct hp_call *call = &run->call;
    if (hp_arg_flag(call, &param_worker))
        return hp_worker_main(&run->outcome.exit_status);

    // Each collection has a thread, and an arena for each would make the server's memory creep up.
    mallopt(M_ARENA_MAX, 1);
    sigset_t endings = hp_stop_signals();
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    HP_AUTO(hp_mcp_server)
    struct hp_mcp_server *server = hp_mcp_server_create((struct hp_mcp_options){
        .name = identities[hp_invoked_as()].name,
        .database = hp_arg_text(call, &hp_param_db),
        .worker_program = "/proc/self/exe",
        .read_only = hp_arg_flag(call, &hp_param_read_only),
    });
    if (hp_equal(hp_arg_text(call, &hp_param_transport), "http"))
        return serve_http(server, call, &endings);
    return hp_mcp_serve_stdio(server, &endings);
}

const struct hp_command hp_serve_command = {
    .name = "mcp-serve",
    .summary = "serve the profiler to AI agents over the Model Context Protocol",
    .details = "Over HTTP, clients need a bearer token: $HOTPROF_MCP_TOKEN, or one that is "
               "generated into ~/.config/hotprof/mcp-token.",
    .params = HP_PARAMS(&hp_param_transport, &hp_param_host, &hp_param_port, &param_path,
                        &hp_param_read_only, &param_token_file, &hp_param_no_auth,
                        &param_allow_host, &param_allow_origin, &hp_param_db, &param_worker),
    .run = serve,
};
