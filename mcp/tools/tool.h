// What the MCP tools share. A tool hands its arguments to a command's operation, and puts a finding
// before that operation's answer.
#ifndef HP_MCP_TOOLS_TOOL_H
#define HP_MCP_TOOLS_TOOL_H

#include "report/answer.h"

// Runs the operation of `command` into `result`, with the arguments whose parameters have a
// `forward` name and the members of `fixed`, which may be NULL. An answer that is an object becomes
// the tool's data, and one that is a list goes under `list_key`.
HP_MUST_USE struct hp_error *hp_tool_delegate(const struct hp_call *call, const char *command,
                                              const cJSON *fixed, const char *list_key,
                                              struct hp_result *result);

// A string argument; NULL if it is absent or empty, since models often fill in "" for absent.
const char *hp_tool_string(const struct hp_call *call, const struct hp_param *param);

// Adds a sentence to the finding, which is the first member of the data.
HP_PRINTF(2) void hp_tool_say(struct hp_result *result, const char *format, ...);

// Says how a launched program ended, from the data's "ending", "exit_status" and "signal".
void hp_tool_say_ending(struct hp_result *result);

// Gives the data those three members, from the result's run.
HP_MUST_USE struct hp_error *hp_tool_add_ending(struct hp_result *result);

// Adds a line to the data's "cut", which lists what was left out and how to get it.
HP_PRINTF(2) void hp_tool_note_cut(struct hp_result *result, const char *format, ...);

// Drops the members of `object` whose names are not among `keys`, which has a space around each.
void hp_tool_keep_only(cJSON *object, const char *keys);

#endif
