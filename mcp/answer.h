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

// For a collection that has not ended. `status` is "queued" or "running".
HP_NEVER_NULL cJSON *hp_mcp_pending(const char *run_id, const char *status, const char *progress);

#endif
