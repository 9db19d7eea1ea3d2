// What the MCP tools share. A tool hands its arguments to a command's operation, and puts a finding
// before that operation's answer.
#ifndef HP_OPS_TOOLS_TOOL_H
#define HP_OPS_TOOLS_TOOL_H

#include "ops/op.h"

// Runs the operation of `command` into `result`, with the arguments whose parameters have a
// `forward` name and the members of `fixed`, which may be NULL. Its data goes under `key`, or with
// a NULL key becomes the tool's.
HP_MUST_USE struct hp_error *hp_tool_delegate(const struct hp_call *call, const char *command,
                                              const cJSON *fixed, const char *key,
                                              struct hp_result *result);

// Arguments that name the call's database and nothing else, for the functions of ops/runs/runs.h.
HP_NEVER_NULL cJSON *hp_tool_database_args(const struct hp_call *call);

// Adds a sentence to the finding, which is the first member of the data.
HP_PRINTF(2) void hp_tool_say(struct hp_result *result, const char *format, ...);

// Says how a launched program ended, from a result's "ending", "exit_status" and "signal".
void hp_tool_say_ending(struct hp_result *result, const cJSON *report);

// Adds a line to the data's "cut", which lists what was left out and how to get it.
HP_PRINTF(2) void hp_tool_note_cut(struct hp_result *result, const char *format, ...);

// The finding, the run's id, the delegate's own text, and the notes that follow.
hp_renderer hp_tool_write_text;

// The first two and the last of those, for a tool that draws the middle itself.
void hp_tool_write_lead(const struct hp_view *view, FILE *out);
void hp_tool_write_notes(const struct hp_view *view, FILE *out);

// A result's text, wide and without colour. The caller frees it, whether or not this failed.
HP_MUST_USE struct hp_error *hp_tool_render(const struct hp_op *op, const struct hp_call *call,
                                            const struct hp_result *result, char **out);

// The usual words for a failure, which the caller frees.
HP_NEVER_NULL char *hp_tool_failure(const cJSON *args, const struct hp_error *error);

#endif
