#include "mcp/tools/params.h"

#include <math.h>

const struct hp_param hp_tool_param_run = {
    .name = "run_id",
    .forward = "run",
    .help = "a run's id or a unique prefix; by default the last run with a profile",
};
const struct hp_param hp_tool_param_top = {
    .name = "top_n",
    .forward = "top",
    .type = HP_PARAM_INTEGER,
    .fallback = "10",
    .help = "rows to give; 0 is all",
};
const struct hp_param hp_tool_param_thread = {
    .name = "thread",
    .forward = "thread",
    .help = "only threads whose name matches this glob, or the one with this id",
};
const struct hp_param hp_tool_param_labels = {
    .name = "labels",
    .forward = "labels",
    .type = HP_PARAM_LABELS,
    .help = "labels to find the run by later",
};
const struct hp_param hp_tool_param_cwd = {
    .name = "cwd",
    .forward = "cwd",
    .help = "working directory of the launched program; by default the server's",
};
const struct hp_param hp_tool_param_env = {
    .name = "env",
    .forward = "env",
    .type = HP_PARAM_LABELS,
    .help = "environment variables to add for the launched program",
};
const struct hp_param hp_tool_param_process_filter = {
    .name = "process_name",
    .forward = "process",
    .help = "only runs of exactly this process name",
};
const struct hp_param hp_tool_param_label_filter = {
    .name = "labels",
    .forward = "labels",
    .type = HP_PARAM_LABELS,
    .help = "only runs with all these labels",
};
const struct hp_param hp_tool_param_last_hours = {
    .name = "last_hours",
    .type = HP_PARAM_NUMBER,
    .fallback = "24",
    .most = 1e8,
    .help = "only runs from the last so many hours; 0 is any age",
};

cJSON *hp_tool_time_window(const struct hp_call *call)
{
    cJSON *fixed = hp_allocated(cJSON_CreateObject());
    hp_json_add_number(fixed, "last",
                       3600 * fmax(hp_json_number(call->args, hp_tool_param_last_hours.name), 0));
    return fixed;
}

void hp_tool_add_command(cJSON *fixed, const char *executable, const cJSON *arguments)
{
    cJSON *command = hp_json_add_array(fixed, "command");
    hp_json_add_string(command, NULL, executable);
    const cJSON *argument;
    cJSON_ArrayForEach (argument, arguments)
        hp_json_add_string(command, NULL, argument->valuestring);
}
