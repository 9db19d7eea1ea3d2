#include "mcp/resources.h"

#include "base/text.h"
#include "mcp/answer.h"
#include "mcp/methods.h"

#define MIME_TYPE "text/plain"

static void list(struct hp_mcp_request *request, bool templates)
{
    cJSON *rows = hp_json_add_array(request->result, templates ? "resourceTemplates" : "resources");
    HP_AUTO_VEC hp_op_list ops = hp_ops_in_order();
    HP_EACH (op, ops) {
        if (!(*op)->resource || (strchr((*op)->resource, '{') != NULL) != templates)
            continue;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, templates ? "uriTemplate" : "uri", (*op)->resource);
        hp_json_add_string(row, "name", (*op)->title);
        hp_json_add_string(row, "description", (*op)->summary);
        hp_json_add_string(row, "mimeType", MIME_TYPE);
    }
}

void hp_mcp_list_resources(struct hp_mcp_request *request)
{
    list(request, false);
}

void hp_mcp_list_resource_templates(struct hp_mcp_request *request)
{
    list(request, true);
}

// Each `{name}` of the pattern takes one path segment, which goes into `args`.
static bool match(const char *pattern, const char *uri, cJSON *args)
{
    while (*pattern == '{' || (*pattern && *pattern == *uri)) {
        if (*pattern != '{') {
            pattern++, uri++;
            continue;
        }
        HP_AUTO_FREE char *name = hp_strndup(pattern + 1, strcspn(pattern + 1, "}"));
        HP_AUTO_FREE char *value = hp_strndup(uri, strcspn(uri, "/"));
        if (!*value)
            return false;
        hp_json_add_string(args, name, value);
        pattern += strlen(name) + 2;
        uri += strlen(value);
    }
    return !*pattern && !*uri;
}

static struct hp_error *read_text(const struct hp_mcp_server *server, const char *uri, char **text)
{
    HP_EACH_REGISTERED (hp_op, op) {
        HP_AUTO(cJSON) cJSON *args = hp_allocated(cJSON_CreateObject());
        if (!(*op)->resource || !match((*op)->resource, uri, args))
            continue;
        HP_TRY(hp_op_validate(*op, args));
        struct hp_call call = {.args = args, .database = server->options.database};
        return hp_answer_text(*op, &call, text);
    }
    return hp_error_hint(hp_error_create(HP_ERROR_NOT_FOUND, "Resource not found"),
                         "see resources/list and resources/templates/list");
}

void hp_mcp_read_resource(struct hp_mcp_request *request)
{
    const char *uri = hp_mcp_required_string(request, "uri");
    if (!uri)
        return;
    HP_AUTO_FREE char *text = NULL;
    HP_AUTO(hp_error) struct hp_error *error = read_text(request->server, uri, &text);
    if (!error) {
        cJSON *content = hp_json_add_object(hp_json_add_array(request->result, "contents"), NULL);
        hp_json_add_string(content, "uri", uri);
        hp_json_add_string(content, "mimeType", MIME_TYPE);
        hp_json_add_string(content, "text", text);
        return;
    }
    enum hp_mcp_fault missing = hp_mcp_is_modern(request->peer.revision)
                                    ? HP_MCP_INVALID_PARAMS
                                    : HP_MCP_RESOURCE_NOT_FOUND;
    bool is_missing = error->code == HP_ERROR_NOT_FOUND || error->code == HP_ERROR_USAGE;
    HP_AUTO_FREE char *why = hp_error_describe(error);
    cJSON *fault = hp_mcp_fail(request, is_missing ? missing : HP_MCP_INTERNAL_ERROR, "%s", why);
    hp_json_add_string(hp_json_add_object(fault, "data"), "uri", uri);
}
