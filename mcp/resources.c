#include "mcp/resources.h"

#include <string.h>

#include "mcp/answer.h"
#include "mcp/catalogue.h"
#include "mcp/schema.h"
#include "mcp/tools/tools.h"

#define MIME_TYPE "text/plain"

static void list(struct hp_mcp_request *request, bool templates)
{
    cJSON *rows = hp_json_add_array(request->result, templates ? "resourceTemplates" : "resources");
    for (const struct hp_tool *resource = hp_resources; resource->name; resource++) {
        if ((strchr(resource->name, '{') != NULL) != templates)
            continue;
        cJSON *row = hp_json_add_object(rows, NULL);
        hp_json_add_string(row, templates ? "uriTemplate" : "uri", resource->name);
        hp_json_add_string(row, "name", resource->title);
        hp_json_add_string(row, "description", resource->summary);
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
    for (const struct hp_tool *resource = hp_resources; resource->name; resource++) {
        HP_AUTO(cJSON)
        cJSON *given = hp_json_object(), *args = hp_json_object();
        if (!match(resource->name, uri, given))
            continue;
        HP_TRY(hp_mcp_take_arguments(resource, given, server->options.database, args));
        return hp_mcp_resource_text(resource, args, text);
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
    bool is_missing = hp_error_is_absence(error) || error->code == HP_ERROR_USAGE;
    const struct hp_wording wording = hp_mcp_wording(NULL);
    HP_AUTO_FREE char *why = hp_error_describe(error, &wording);
    cJSON *fault = hp_mcp_fail(request, is_missing ? missing : HP_MCP_INTERNAL_ERROR, "%s", why);
    hp_json_add_string(hp_json_add_object(fault, "data"), "uri", uri);
}
