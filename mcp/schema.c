#include "mcp/schema.h"

#include "mcp/catalogue.h"
#include "store/runs.h"

enum {
    NOTABLE_LIMIT = 10
};

const struct hp_param hp_mcp_param_max_bytes = HP_PARAM(
    "max_bytes", INTEGER, NULL, "result size", .fallback = "9000", .least = 4000, .most = 1000000);
const struct hp_param hp_mcp_param_wait_seconds =
    HP_PARAM("wait_seconds", DURATION, NULL, "then return a run_id and go on", .fallback = "50",
             .most = 86400);

static const struct hp_key common_keys[] = {
    {"finding", HP_KEY_STRING, "the answer in short"},
    {"warnings", HP_KEY_STRINGS, "what is missing or unsure, why, and the fix"},
    {"notes", HP_KEY_OBJECTS, "the same as code, message and fix"},
    {"next", HP_KEY_STRING, "the call that usually follows"},
    {"cut", HP_KEY_STRINGS, "what was left out, and how to get it"},
    {0},
};
static const struct hp_key collection_keys[] = {
    {"run_id", HP_KEY_STRING, "names this run to other tools"},
    {"status", HP_KEY_STRING, "queued, running or finished"},
    {"pid", HP_KEY_NUMBER, "of a launched program that still runs"},
    {"output", HP_KEY_OBJECT, "the ends of a launched program's stdout and stderr"},
    {0},
};

static hp_params params_of(const struct hp_tool *tool)
{
    hp_params params = {0};
    hp_params_add(&params, tool->params);
    if (tool->run && hp_mcp_may_outlast_call(tool))
        hp_params_add(&params, HP_PARAMS(&hp_mcp_param_wait_seconds));
    if (tool->run)
        hp_params_add(&params, HP_PARAMS(&hp_mcp_param_max_bytes));
    return params;
}

static struct hp_error *check_known(const hp_params *params, const char *name)
{
    const char *near = NULL;
    size_t least = 4;
    HP_EACH (param, *params) {
        if (hp_equal(param->argument, name))
            return NULL;
        size_t distance = strlen(name) < 64 ? hp_text_distance(param->argument, name) : least;
        if (distance < least) {
            near = param->argument;
            least = distance;
        }
    }
    HP_AUTO_FREE char *hint = near ? hp_format("did you mean '%s'? The", near) : hp_strdup("the");
    HP_EACH (param, *params)
        hp_append(&hint, "%s %s", param == params->items ? " valid ones are" : ",",
                  param->argument);
    return hp_error_hint(hp_error_create(HP_ERROR_USAGE, "unknown parameter '%.64s'", name), "%s",
                         hint);
}

// Some clients send every value as text, and models give a pid as a number.
static cJSON *as_declared(const struct hp_param *param, const cJSON *value)
{
    bool wants_text = param->type == HP_PARAM_STRING;
    if (wants_text && cJSON_IsNumber(value)) {
        HP_AUTO_FREE char *digits = hp_json_print(value, false);
        return cJSON_CreateString(digits);
    }
    cJSON *parsed = !wants_text && cJSON_IsString(value) && !strstr(value->valuestring, "\\u0000")
                        ? hp_json_parse(value->valuestring)
                        : NULL;
    return parsed ? parsed : cJSON_Duplicate(value, true);
}

// Models often fill in "" for what they mean to leave out.
struct hp_error *hp_mcp_take_arguments(const struct hp_tool *tool, const cJSON *given,
                                       const char *database, cJSON *args)
{
    HP_AUTO_VEC hp_params params = params_of(tool);
    HP_EACH (param, params) {
        const cJSON *value = hp_json_get(given, param->argument);
        if (value && (param->required || !cJSON_IsString(value) || *value->valuestring))
            hp_json_add(args, param->name, as_declared(param, value));
    }
    if (database)
        hp_json_add_string(args, hp_param_db.name, database);
    HP_EACH_JSON (value, given)
        HP_TRY(check_known(&params, value->string));
    HP_EACH (param, params)
        HP_TRY(hp_error_context(hp_param_check(param, args), "%s", param->argument));
    return NULL;
}

static cJSON *add_typed(cJSON *parent, const char *key, const char *type)
{
    cJSON *schema = hp_json_add_object(parent, key);
    hp_json_add_string(schema, "type", type);
    return schema;
}

static void add_param(cJSON *properties, const struct hp_param *param)
{
    static const char *const types[] = {
        [HP_PARAM_STRING] = "string",   [HP_PARAM_FLAG] = "boolean",
        [HP_PARAM_INTEGER] = "integer", [HP_PARAM_NUMBER] = "number",
        [HP_PARAM_DURATION] = "number", [HP_PARAM_LIST] = "array",
        [HP_PARAM_LABELS] = "object",   [HP_PARAM_COMMAND] = "array",
    };
    cJSON *schema = add_typed(properties, param->argument, types[param->type]);
    hp_json_add_string(schema, "description", param->brief ? param->brief : param->help);
    if (param->type == HP_PARAM_LIST || param->type == HP_PARAM_COMMAND)
        add_typed(schema, "items", "string");
    if (param->type == HP_PARAM_LABELS)
        add_typed(schema, "additionalProperties", "string");
    // Limits that a caller is unlikely to meet are left to the error.
    if (param->most && param->most <= NOTABLE_LIMIT) {
        hp_json_add_number(schema, "minimum", param->least);
        hp_json_add_number(schema, "maximum", param->most);
    }
    cJSON *choices = param->choices ? hp_json_add_array(schema, "enum") : NULL;
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        hp_json_add_string(choices, NULL, *choice);
    if (param->fallback) {
        struct hp_param as_default = {.name = "default", .type = param->type};
        hp_error_destroy(hp_param_parse(&as_default, param->fallback, schema));
    }
}

static void add_input_schema(cJSON *entry, const struct hp_tool *tool)
{
    cJSON *schema = add_typed(entry, "inputSchema", "object");
    cJSON *properties = hp_json_add_object(schema, "properties"), *required = NULL;
    HP_AUTO_VEC hp_params params = params_of(tool);
    HP_EACH (param, params) {
        add_param(properties, param);
        if (!param->required)
            continue;
        required = required ? required : hp_json_add_array(schema, "required");
        hp_json_add_string(required, NULL, param->argument);
    }
}
static void add_keys(cJSON *rows, const struct hp_key *keys)
{
    static const char *const types[] = {
        [HP_KEY_STRING] = "string", [HP_KEY_NUMBER] = "number",   [HP_KEY_FLAG] = "boolean",
        [HP_KEY_OBJECT] = "object", [HP_KEY_STRINGS] = "strings", [HP_KEY_OBJECTS] = "objects",
    };
    for (const struct hp_key *key = keys; key && key->name; key++)
        hp_json_add_string(add_typed(rows, key->name, types[key->type]), "description", key->help);
}

void hp_mcp_describe_in_full(cJSON *object)
{
    add_keys(hp_json_add_object(object, "every tool"), common_keys);
    add_keys(hp_json_add_object(object, "every collection"), collection_keys);
    for (const struct hp_tool *const *tool = hp_tools; *tool; tool++) {
        cJSON *entry = hp_json_add_object(object, (*tool)->name),
              *helps = hp_json_add_object(entry, "parameters");
        HP_AUTO_VEC hp_params params = params_of(*tool);
        HP_EACH (param, params)
            hp_json_add_string(helps, param->argument, param->help);
        add_keys(hp_json_add_object(entry, "results"), (*tool)->keys);
    }
}

static void add_annotations(cJSON *entry, const struct hp_tool *tool)
{
    unsigned writes = HP_EFFECT_MEASURES | HP_EFFECT_STORES | HP_EFFECT_WRITES;
    cJSON *hints = hp_json_add_object(entry, "annotations");
    hp_json_add_bool(hints, "readOnlyHint", !(tool->effects & writes));
    hp_json_add_bool(hints, "destructiveHint", tool->effects & writes & ~HP_EFFECT_STORES);
    hp_json_add_bool(hints, "idempotentHint", !tool->run || !hp_mcp_may_outlast_call(tool));
    hp_json_add_bool(hints, "openWorldHint", tool->effects & HP_EFFECT_MEASURES);
}

cJSON *hp_mcp_describe_tool(const struct hp_tool *tool, enum hp_mcp_revision revision)
{
    cJSON *entry = hp_json_object();
    hp_json_add_string(entry, "name", tool->name);
    if (revision >= HP_MCP_2025_06_18)
        hp_json_add_string(entry, "title", tool->title);
    hp_json_add_format(entry, "description", "%s%s%s", tool->summary, tool->details ? " " : "",
                       tool->details ? tool->details : "");
    add_input_schema(entry, tool);
    if (revision >= HP_MCP_2025_06_18)
        add_typed(entry, "outputSchema", "object");
    if (revision >= HP_MCP_2025_03_26)
        add_annotations(entry, tool);
    return entry;
}
