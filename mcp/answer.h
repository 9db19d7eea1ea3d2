// A tool's answer, as it travels from a worker and is kept: an object with "text" and, unless the
// tool failed, "data". Each of the two is complete, and within the call's `max_bytes`.
#ifndef HP_MCP_ANSWER_H
#define HP_MCP_ANSWER_H

#include "mcp/tools/tool.h"

// These borrow the call's arguments.
HP_NEVER_NULL cJSON *hp_mcp_answer(const struct hp_tool *tool, struct hp_call call);
HP_NEVER_NULL cJSON *hp_mcp_failure(const struct hp_tool *tool, cJSON *args,
                                    const struct hp_error *error);

// A resource's whole text, which the caller frees.
HP_MUST_USE struct hp_error *hp_mcp_resource_text(const struct hp_tool *resource, cJSON *args,
                                                  char **out);

// A collection that has not ended.
struct hp_pending {
    const char *run_id, *progress;
    const struct hp_tool *tool;
    bool is_queued;
    int pid; // of the program that it launched, or 0
};

HP_NEVER_NULL cJSON *hp_mcp_pending(const struct hp_pending *pending);

// Adds a row and a line for it to the answer of the tool that lists runs.
void hp_mcp_list_pending(const struct hp_pending *pending, cJSON *answer);

#endif
