#include "mcp/message.h"

cJSON *hp_mcp_fail(struct hp_mcp_request *request, enum hp_mcp_fault fault, const char *format, ...)
{
    HP_AUTO_FREE char *message = HP_WITH_ARGUMENTS(hp_vformat, format);
    cJSON_Delete(request->error);
    request->fault = fault;
    request->error = hp_json_object();
    hp_json_add_number(request->error, "code", fault);
    hp_json_add_string(request->error, "message", message);
    return request->error;
}

void hp_mcp_fail_version(struct hp_mcp_request *request, const char *requested)
{
    cJSON *data = hp_json_add_object(
        hp_mcp_fail(request, HP_MCP_UNSUPPORTED_VERSION, "Unsupported protocol version"), "data");
    hp_mcp_add_versions(data, "supported");
    hp_json_add_string(data, "requested", requested);
}

void hp_mcp_add_versions(cJSON *parent, const char *key)
{
    cJSON *versions = hp_json_add_array(parent, key);
    for (int i = HP_MCP_REVISION_COUNT; i-- > 0;)
        hp_json_add_string(versions, NULL, hp_mcp_revision_names[i]);
}

const char *hp_mcp_required_string(struct hp_mcp_request *request, const char *name)
{
    const char *value = hp_json_string(request->params, name);
    if (!value)
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "params.%s must be a string", name);
    return value;
}
