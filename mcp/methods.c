#include "mcp/methods.h"

#include "mcp/calls.h"
#include "mcp/catalogue.h"
#include "mcp/prompts.h"
#include "mcp/resources.h"
#include "mcp/schema.h"

enum {
    LIST_TTL_MS = 300000
};

static const char instructions[] =
    "hotprof is a CPU profiler for Linux. To find why a program is slow, call "
    "profile_for_hotspots (or profile_process, if it is already running): its diagnosis names the "
    "line to edit, and annotate_function and inspect_function say more. After a change, call "
    "compare_commands with the old and "
    "the new command, or profile again and call compare_runs "
    "with both run ids. For a server, start it with a short wait_seconds, run its load with "
    "beside=true, "
    "then call stop_run. Times are seconds, and run_id may be a prefix or last. collect_topdown "
    "and get_funnel say why the CPU stalls; they need hardware "
    "counters, which check_machine tests for. Read each result's warnings: they say what could "
    "not be measured, and the fix.";

static const char read_only_instructions[] =
    "hotprof is a CPU profiler for Linux. This server only reads stored runs: find one with "
    "list_profiling_runs, then call get_hotspots, get_funnel or compare_runs.";

static void add_identity(const struct hp_mcp_request *request, cJSON *parent, const char *key)
{
    cJSON *identity = hp_json_add_object(parent, key);
    hp_json_add_string(identity, "name", request->server->options.name);
    hp_json_add_string(identity, "version", HP_VERSION);
}

static void describe_server(struct hp_mcp_request *request)
{
    cJSON *capabilities = hp_json_add_object(request->result, "capabilities");
    hp_json_add_object(capabilities, "tools");
    hp_json_add_object(capabilities, "resources");
    hp_json_add_object(capabilities, "prompts");
    hp_json_add_string(request->result, "instructions",
                       request->server->options.read_only ? read_only_instructions : instructions);
}

static void initialize(struct hp_mcp_request *request)
{
    const char *wanted = hp_mcp_required_string(request, "protocolVersion");
    if (!wanted)
        return;
    enum hp_mcp_revision *revision = &request->peer.revision;
    if (!hp_mcp_revision_find(wanted, revision) || hp_mcp_is_modern(*revision))
        *revision = HP_MCP_2025_11_25;
    hp_json_add_string(request->result, "protocolVersion", hp_mcp_revision_names[*revision]);
    add_identity(request, request->result, "serverInfo");
    describe_server(request);
}

static void discover(struct hp_mcp_request *request)
{
    hp_mcp_add_versions(request->result, "supportedVersions");
    describe_server(request);
}

static void list_tools(struct hp_mcp_request *request)
{
    cJSON *tools = hp_json_add_array(request->result, "tools");
    HP_AUTO_VEC hp_tool_list all = hp_tools_in_order();
    HP_EACH (tool, all)
        if (hp_mcp_offers(request->server, *tool))
            hp_json_add(tools, NULL, hp_mcp_describe_tool(*tool, request->peer.revision));
}

static const struct method {
    const char *name;
    void (*handle)(struct hp_mcp_request *request); // NULL for an empty result
    bool legacy_only;
    enum {
        NOT_CACHED,
        SAME_FOR_ALL,
        FROM_THE_STORE
    } caching;
} methods[] = {
    {"initialize", initialize, true, NOT_CACHED},
    {"ping", NULL, true, NOT_CACHED},
    {"server/discover", discover, false, SAME_FOR_ALL},
    {"tools/list", list_tools, false, SAME_FOR_ALL},
    {"tools/call", hp_mcp_call_tool, false, NOT_CACHED},
    {"resources/list", hp_mcp_list_resources, false, SAME_FOR_ALL},
    {"resources/templates/list", hp_mcp_list_resource_templates, false, SAME_FOR_ALL},
    {"resources/read", hp_mcp_read_resource, false, FROM_THE_STORE},
    {"prompts/list", hp_mcp_list_prompts, false, SAME_FOR_ALL},
    {"prompts/get", hp_mcp_get_prompt, false, NOT_CACHED},
};

static const struct method *find_method(const struct hp_mcp_request *request)
{
    for (const struct method *method = methods; method < methods + HP_COUNT(methods); method++)
        if (hp_equal(method->name, request->method))
            return method->legacy_only && hp_mcp_is_modern(request->peer.revision) ? NULL : method;
    return NULL;
}

void hp_mcp_dispatch(struct hp_mcp_request *request)
{
    const struct method *method = find_method(request);
    const cJSON *cursor = hp_json_get(request->params, "cursor");
    request->result = hp_json_object();
    if (!method)
        hp_mcp_fail(request, HP_MCP_METHOD_NOT_FOUND, "Method not found: %.100s", request->method);
    else if (hp_ends_with(method->name, "/list") && cursor && !cJSON_IsNull(cursor))
        hp_mcp_fail(request, HP_MCP_INVALID_PARAMS, "Invalid cursor: the list is a single page");
    else if (method->handle)
        method->handle(request);
}

void hp_mcp_stamp_result(struct hp_mcp_request *request)
{
    const struct method *method = find_method(request);
    if (!method || !hp_mcp_is_modern(request->peer.revision))
        return;
    hp_json_add_string(request->result, "resultType", "complete");
    add_identity(request, hp_json_add_object(request->result, "_meta"), HP_MCP_META("serverInfo"));
    if (method->caching == NOT_CACHED)
        return;
    hp_json_add_number(request->result, "ttlMs", method->caching == SAME_FOR_ALL ? LIST_TTL_MS : 0);
    hp_json_add_string(request->result, "cacheScope", "private");
}
