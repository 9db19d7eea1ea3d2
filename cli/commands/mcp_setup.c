// `setup` and `install-mcp-service`: serving MCP over HTTP, with topdown-profiler's flags.
#include "base/invocation.h"
#include "cli/commands/commands.h"
#include "cli/commands/serve.h"
#include "cli/commands/service.h"
#include "mcp/http/address.h"
#include "mcp/http/token.h"
#include "store/runs.h"

static const struct hp_param auth_param =
    HP_PARAM("auth", STRING, "MODE", "api-key, a bearer token; or none, on loopback only",
             .fallback = "api-key", .choices = HP_CHOICES("api-key", "none", "oauth"));
static const struct hp_param show_config_param =
    HP_FLAG("show_config", "print a client's configuration as JSON, with the token in it");
static const struct hp_param issuer_param =
    HP_PARAM("oauth_issuer", STRING, "URL", "refused: OAuth is for a reverse proxy to check");
static const struct hp_param audience_param =
    HP_PARAM("oauth_audience", STRING, "NAME", "refused likewise");
static const struct hp_param api_key_param =
    HP_PARAM("api_key", STRING, "TOKEN", "the bearer token (default: the one of `hotprof setup`)");
static const struct hp_param backend_param =
    HP_PARAM("backend", STRING, "NAME", "sqlite, or postgresql with --dsn",
             .choices = HP_CHOICES("sqlite", "postgresql"));
static const struct hp_param dsn_param =
    HP_PARAM("dsn", STRING, "URL", "the address of the PostgreSQL database");

static struct hp_error *wants_token(const struct hp_call *call, bool *wanted)
{
    const char *mode = hp_arg_text(call, &auth_param);
    if (hp_equal(mode, "oauth") || hp_arg(call, &issuer_param) || hp_arg(call, &audience_param))
        return hp_error_hint(hp_error_create(HP_ERROR_UNSUPPORTED, "OAuth is not supported"),
                             "use api-key, behind a reverse proxy that checks OAuth");
    *wanted = !hp_equal(mode, "none");
    struct hp_address address;
    const char *host = hp_arg_text(call, &hp_param_host);
    HP_TRY(*wanted ? NULL : hp_address_resolve(host, &address));
    return *wanted || hp_address_is_loopback(&address)
               ? NULL
               : hp_error_hint(
                     hp_error_create(HP_ERROR_USAGE,
                                     "serving on %s needs a token, since it is not loopback", host),
                     "use --auth api-key, or --host 127.0.0.1");
}

static cJSON *client_config(const char *url, const struct hp_token *token)
{
    cJSON *config = hp_json_object(),
          *server = hp_json_add_object(hp_json_add_object(config, "mcpServers"), "hotprof");
    hp_json_add_string(server, "type", "http");
    hp_json_add_string(server, "url", url);
    if (token->secret)
        hp_json_add_format(hp_json_add_object(server, "headers"), "Authorization", "Bearer %s",
                           token->secret);
    return config;
}

static struct hp_error *set_up(struct hp_command_run *run)
{
    const struct hp_call *call = &run->call;
    bool has_token = true;
    HP_TRY(wants_token(call, &has_token));
    HP_SCOPED(hp_token_deinit) struct hp_token token = {0};
    HP_TRY(has_token ? hp_token_load(NULL, &token) : NULL);
    char *host = (char *)hp_arg_text(call, &hp_param_host);
    int port = hp_arg_number(call, &hp_param_port);
    HP_AUTO_FREE char *url = hp_serve_url(host, port, "/mcp");
    if (hp_arg_flag(call, &show_config_param)) {
        cJSON *config = client_config(url, &token);
        HP_AUTO_FREE char *text = hp_json_print(config, true);
        run->outcome.answer = hp_answer_plain(config, "%s\n", text);
        return NULL;
    }
    HP_AUTO_FREE char *digits = hp_format("%d", port),
                      *command = hp_text_command(
                          (char *[]){"hotprof", "mcp-serve", "--transport", "http", "--host", host,
                                     "--port", digits, has_token ? NULL : "--no-auth", NULL});
    cJSON *json = hp_json_object();
    hp_json_add_string(json, "url", url);
    hp_json_add_string(json, "token_source", token.source);
    hp_json_add_string(json, "command", command);
    HP_AUTO_FREE char *shown_command = hp_text_printable(command),
                      *shown_url = hp_text_printable(url),
                      *source = hp_text_printable(has_token ? token.source : "none is asked for");
    run->outcome.answer = hp_answer_plain(
        json,
        "Token:   %s\nServe:   %s\nConnect: %s (--show-config prints a client's configuration)\n",
        source, shown_command, shown_url);
    return NULL;
}

const struct hp_command hp_setup_command = {
    .name = "setup",
    .summary = "make the token for MCP over HTTP, and say how to serve and connect",
    .params = HP_PARAMS(
        &auth_param, HP_LIKE(hp_param_host, .fallback = "localhost", .help = "address to serve on"),
        &hp_param_port, &show_config_param, &issuer_param, &audience_param),
    .run = set_up,
};

static struct hp_error *choose_database(struct hp_call *call)
{
    const char *dsn = hp_arg_text(call, &dsn_param), *backend = hp_arg_text(call, &backend_param);
    if (backend && hp_equal(backend, "postgresql") != !!dsn)
        return hp_error_create(HP_ERROR_USAGE, "--dsn goes with --backend postgresql");
    if (dsn && (hp_arg(call, &hp_param_db) || !strstr(dsn, "://")))
        return hp_error_create(HP_ERROR_USAGE,
                               "give either --db, or --dsn with a postgresql:// address");
    if (dsn)
        hp_json_add_string(call->args, hp_param_db.name, dsn);
    return NULL;
}

// A preview shows no secret, so it makes none.
static struct hp_error *install_server(struct hp_command_run *run)
{
    struct hp_call *call = &run->call;
    if (!hp_arg(call, &hp_param_host))
        hp_json_add_string(call->args, hp_param_host.name,
                           hp_invoked_as() == HP_AS_TOPDOWN ? "0.0.0.0" : "127.0.0.1");
    bool has_token = true;
    HP_TRY(wants_token(call, &has_token));
    HP_TRY(choose_database(call));
    const char *given = hp_arg_text(call, &api_key_param);
    HP_AUTO_FREE char *printable = hp_text_printable(given ? given : "");
    if (given && (!*given || strchr(given, ' ') || !hp_equal(printable, given)))
        return hp_error_create(HP_ERROR_USAGE, "a token is one printable word");
    HP_SCOPED(hp_token_deinit) struct hp_token token = {0};
    HP_TRY(has_token && !given && !hp_arg_flag(call, &hp_param_preview)
               ? hp_token_load(NULL, &token)
               : NULL);
    HP_AUTO_FREE char *secrets = NULL;
    if (has_token)
        hp_unit_add_variable(&secrets, "HOTPROF_MCP_TOKEN",
                             given          ? given
                             : token.secret ? token.secret
                                            : "");
    hp_json_add_string(call->args, hp_param_transport.name, "http");
    hp_json_add_bool(call->args, hp_param_no_auth.name, !has_token);
    return hp_service_install(
        run,
        (struct hp_unit){"hotprof MCP server", "mcp-serve",
                         HP_PARAMS(&hp_param_transport, &hp_param_host, &hp_param_port,
                                   &hp_param_read_only, &hp_param_no_auth),
                         .args = call->args},
        secrets);
}

const struct hp_command hp_install_server_command = {
    .name = "install-mcp-service",
    .summary = "write and enable a systemd unit that serves MCP over HTTP",
    .details = "The service runs as root, so whoever has its token can run any program as root, "
               "unless it is --read-only.",
    .params = HP_PARAMS(&hp_param_host, &hp_param_port, &auth_param, &api_key_param,
                        &hp_param_read_only, &hp_param_db, &backend_param, &dsn_param,
                        HP_LIKE(hp_param_service_name, .fallback = "topdown-mcp"),
                        &hp_param_unit_dir, &hp_param_preview),
    .run = install_server,
};
