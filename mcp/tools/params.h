// Parameters and result fields that several tools have.
#ifndef HP_MCP_TOOLS_PARAMS_H
#define HP_MCP_TOOLS_PARAMS_H

#include "report/answer.h"

extern const struct hp_param hp_tool_param_run, // "run_id", for an operation's "run"
    hp_tool_param_top, hp_tool_param_thread, hp_tool_param_labels, hp_tool_param_cwd,
    hp_tool_param_env, hp_tool_param_process_filter, hp_tool_param_label_filter,
    hp_tool_param_last_hours;

// An object, for hp_tool_delegate(), with the "last" that "last_hours" stands for. Without that
// argument it lets runs of any age match.
HP_NEVER_NULL cJSON *hp_tool_time_window(const struct hp_call *call);

// "executable" and its "executable_arguments", as an operation's "command".
void hp_tool_add_command(cJSON *fixed, const char *executable, const cJSON *arguments);

// clang-format off
#define HP_RUN_ID_FIELD {"run_id", HP_FIELD_STRING, "names this run to other tools"}
#define HP_ENDING_FIELDS                                                                           \
    {"ending", HP_FIELD_STRING, "exited, signalled, time_limit, interrupted or unknown"},          \
    {"exit_status", HP_FIELD_NUMBER, "of a launched program that exited"},                         \
    {"signal", HP_FIELD_STRING, "that killed a launched program"}
// clang-format on

#endif
