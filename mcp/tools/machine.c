// The tool that says what can be measured here. It is listed first, since it is harmless.
#include "mcp/tools/tool.h"
#include "mcp/tools/words.h"

static struct hp_error *check_machine(const struct hp_call *call, struct hp_result *result)
{
    HP_TRY(hp_tool_delegate(call, "doctor", NULL, NULL, result));
    hp_tool_say(result, result->exit_status ? "Programs cannot be profiled here."
                                            : "Programs can be profiled here.");
    const cJSON *check;
    cJSON_ArrayForEach (check, hp_json_get(result->data, "checks"))
        if (!hp_json_bool(check, "ok"))
            hp_tool_say(result, "hotprof cannot %s.", hp_json_text(check, "title"));
    return NULL;
}

static const struct hp_op machine_tool = {
    .tool = "check_machine",
    .order = 1000,
    .title = "Check the machine",
    .summary = "Say what this machine and user can measure, and how to get the rest.",
    .details = "Top-down analysis needs hardware counters, which many virtual machines lack; "
               "hotspots do not.",
    .fields = HP_FIELDS({"checks", HP_FIELD_OBJECTS, "name, ok, and if not its cause and fix"}),
    .run = check_machine,
    .render = {[HP_FORMAT_TEXT] = hp_tool_write_text},
};
HP_REGISTER(hp_op, machine_tool)
