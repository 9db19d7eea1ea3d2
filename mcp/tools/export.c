// The tool that writes a run's stacks to a file.
#include "base/text.h"
#include "mcp/tools/output_file.h"
#include "mcp/tools/params.h"
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"

static const struct hp_param param_output_path = {
    .name = "output_path",
    .required = true,
    .help = "the file to write, on the server's machine; an existing one is replaced",
};
static const struct hp_param param_format = {
    .name = "format",
    .fallback = "html",
    .choices = (const char *const[]){"html", "folded", "pprof", NULL},
    .help = "a self-contained page, folded stacks, or a profile for pprof",
};
static const struct hp_param param_run = {
    .name = "run_id",
    .help = "a run's id or a unique prefix; by default the last",
};
static const struct hp_param param_baseline = {
    .name = "baseline_run_id",
    .forward = "run_a",
    .help = "colour the graph by the change since this run; html only",
};

static struct hp_error *load(const struct hp_call *call, struct hp_result *result)
{
    bool differential = hp_tool_string(call, &param_baseline);
    HP_AUTO(cJSON) cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_json_add_string(fixed, differential ? "run_b" : "run", hp_tool_string(call, &param_run));
    hp_json_add_string(fixed, "by", differential ? "hotspots" : "function");
    return hp_tool_delegate(call, differential ? "compare" : "report", fixed, NULL, result);
}

static struct hp_error *export(const struct hp_call *call, struct hp_result *result)
{
    const char *format = hp_json_text(call->args, param_format.name);
    struct hp_call in_format = *call;
    while (!hp_equal(hp_format_names[in_format.format], format))
        in_format.format++;
    HP_TRY(load(&in_format, result));

    HP_AUTO_FREE char *bytes = NULL;
    HP_AUTO_FREE char *path = NULL;
    size_t size;
    FILE *stream = hp_allocated(open_memstream(&bytes, &size));
    struct hp_error *error = hp_tool_write_delegate(result, in_format.format, stream);
    fclose(stream);
    HP_TRY(error);
    HP_TRY(hp_output_file_prepare(hp_json_text(call->args, param_output_path.name), &path));
    HP_TRY(hp_output_file_write(path, bytes, size));

    hp_tool_keep_only(result->data, " warnings ");
    hp_tool_say(result, "Wrote %s, %zu bytes of %s.", path, size, format);
    hp_json_add_string(result->data, "run_id", result->run->id);
    hp_json_add_string(result->data, "path", path);
    hp_json_add_number(result->data, "bytes", size);
    return NULL;
}

static const struct hp_op export_tool = {
    .tool = "export_flame_graph",
    .order = 1130,
    .title = "Export a flame graph",
    .summary = "Write a stored run's flame graph to a file, for a person or for another program.",
    .params = HP_PARAMS(&param_output_path, &param_run, &param_format, &param_baseline),
    .fields = HP_FIELDS(HP_RUN_ID_FIELD, {"path", HP_FIELD_STRING, "the file that was written"},
                        {"bytes", HP_FIELD_NUMBER, "its size"}),
    .effects = HP_EFFECT_CALLER_PATHS | HP_EFFECT_WRITES,
    .run = export,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_brief},
};
HP_REGISTER(hp_op, export_tool)
