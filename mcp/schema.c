#include "mcp/schema.h"

#include "base/text.h"

const struct hp_param hp_mcp_param_max_bytes = {
    .name = "max_bytes",
    .type = HP_PARAM_INTEGER,
    .fallback = "9000",
    .least = 4000,
    .most = 1000000,
    .help = "size to cut the result to",
};
const struct hp_param hp_mcp_param_wait_seconds = {
    .name = "wait_seconds",
    .type = HP_PARAM_DURATION,
    .fallback = "50",
    .most = 86400,
    .help = "after this long, return a run id for wait_for_run while the work goes on",
};

static const struct hp_field common_fields[] = {
    {"finding", HP_FIELD_STRING, "the answer in short"},
    {"warnings", HP_FIELD_STRINGS, "what is missing or unsure, why, and the fix"},
    {"next", HP_FIELD_STRING, "the call that usually follows"},
    {"cut", HP_FIELD_STRINGS, "what was left out, and how to get it"},
    {0},
};
static const struct hp_field collection_fields[] = {
    {"run_id", HP_FIELD_STRING, "names this run to other tools"},
    {"status", HP_FIELD_STRING, "queued, running or finished"},
    {"output", HP_FIELD_OBJECT, "the ends of a launched program's stdout and stderr"},
    {0},
};

hp_params hp_mcp_tool_params(const struct hp_op *op)
{
    hp_params params = hp_op_params(op);
    if (op->run && hp_mcp_may_outlast_call(op))
        HP_PUSH(params, &hp_mcp_param_wait_seconds);
    if (op->run)
        HP_PUSH(params, &hp_mcp_param_max_bytes);
    return params;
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
    cJSON *schema = add_typed(properties, param->name, types[param->type]);
    hp_json_add_string(schema, "description", param->help);
    if (param->type == HP_PARAM_LIST || param->type == HP_PARAM_COMMAND)
        add_typed(schema, "items", "string");
    if (param->type == HP_PARAM_LABELS)
        add_typed(schema, "additionalProperties", "string");
    if (param->type == HP_PARAM_INTEGER || param->type == HP_PARAM_NUMBER ||
        param->type == HP_PARAM_DURATION)
        hp_json_add_number(schema, "minimum", param->least);
    if (param->most)
        hp_json_add_number(schema, "maximum", param->most);
    cJSON *choices = param->choices ? hp_json_add_array(schema, "enum") : NULL;
    for (const char *const *choice = param->choices; choice && *choice; choice++)
        hp_json_add_string(choices, NULL, *choice);
    if (param->fallback) {
        struct hp_param as_default = {.name = "default", .type = param->type};
        hp_error_destroy(hp_param_parse(&as_default, param->fallback, schema));
    }
}

static void add_input_schema(cJSON *tool, const struct hp_op *op)
{
    cJSON *schema = add_typed(tool, "inputSchema", "object");
    cJSON *properties = hp_json_add_object(schema, "properties"), *required = NULL;
    HP_AUTO_VEC hp_params params = hp_mcp_tool_params(op);
    HP_EACH (param, params) {
        add_param(properties, *param);
        if (!(*param)->required)
            continue;
        required = required ? required : hp_json_add_array(schema, "required");
        hp_json_add_string(required, NULL, (*param)->name);
    }
    hp_json_add_bool(schema, "additionalProperties", false);
}

static void add_fields(cJSON *properties, const struct hp_field *fields)
{
    static const char *const types[] = {
        [HP_FIELD_STRING] = "string", [HP_FIELD_NUMBER] = "number", [HP_FIELD_FLAG] = "boolean",
        [HP_FIELD_OBJECT] = "object", [HP_FIELD_STRINGS] = "array", [HP_FIELD_OBJECTS] = "array",
        [HP_FIELD_TREE] = "array",
    };
    for (const struct hp_field *field = fields; field && field->name; field++) {
        cJSON *schema = add_typed(properties, field->name, types[field->type]);
        hp_json_add_string(schema, "description", field->help);
        if (hp_equal(types[field->type], "array"))
            add_typed(schema, "items", field->type == HP_FIELD_STRINGS ? "string" : "object");
    }
}

// Only the finding is certain, since a collection that is still going has little else.
static void add_output_schema(cJSON *tool, const struct hp_op *op)
{
    cJSON *schema = add_typed(tool, "outputSchema", "object");
    cJSON *properties = hp_json_add_object(schema, "properties");
    add_fields(properties, common_fields);
    add_fields(properties, hp_mcp_may_outlast_call(op) || !op->run ? collection_fields : NULL);
    add_fields(properties, op->fields);
    hp_json_add_string(hp_json_add_array(schema, "required"), NULL, "finding");
}

static void add_annotations(cJSON *tool, const struct hp_op *op)
{
    unsigned writes = HP_EFFECT_MEASURES | HP_EFFECT_STORES | HP_EFFECT_DELETES | HP_EFFECT_WRITES;
    cJSON *hints = hp_json_add_object(tool, "annotations");
    hp_json_add_string(hints, "title", op->title);
    hp_json_add_bool(hints, "readOnlyHint", !(op->effects & writes));
    hp_json_add_bool(hints, "destructiveHint", op->effects & writes & ~HP_EFFECT_STORES);
    hp_json_add_bool(hints, "idempotentHint", !op->run || !hp_mcp_may_outlast_call(op));
    hp_json_add_bool(hints, "openWorldHint", op->effects & HP_EFFECT_MEASURES);
}

cJSON *hp_mcp_describe_tool(const struct hp_op *op, enum hp_mcp_revision revision)
{
    cJSON *tool = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(tool, "name", op->tool);
    if (revision >= HP_MCP_2025_06_18)
        hp_json_add_string(tool, "title", op->title);
    hp_json_add_format(tool, "description", "%s%s%s", op->summary, op->details ? " " : "",
                       op->details ? op->details : "");
    add_input_schema(tool, op);
    if (revision >= HP_MCP_2025_06_18)
        add_output_schema(tool, op);
    if (revision >= HP_MCP_2025_03_26)
        add_annotations(tool, op);
    return tool;
}
